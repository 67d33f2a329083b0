# What these scenarios do to shop.orders.
set -e
case $1 in
create) # makes it anew, with the protection in $2
  printf 'LOGON x/shop,shop;\nDROP TABLE orders;\nDROP TABLE orders_et;\nDROP TABLE orders_uv;\n' | fastload > /dev/null
  ampsim sql "CREATE TABLE shop.orders, $2 (id INTEGER, name VARCHAR(40)) UNIQUE PRIMARY INDEX (id)" ;;
load) # writes the log to log
  exec fastload "$TESTDATA/failures/load.fl" > log 2>&1 ;;
stage) # loads without END LOADING
  grep -v '^END LOADING' "$TESTDATA/failures/load.fl" | fastload > log 2>&1 ;;
apply) # END LOADING alone
  grep -E '^(LOGON|BEGIN|END)' "$TESTDATA/failures/load.fl" | fastload > log 2>&1 ;;
holds) # compares every row with the records in the file $2
  ampsim sql --format csv 'SELECT * FROM shop.orders ORDER BY id' > got
  tail -n +2 got | tr , '|' | cmp "$2" - ;;
esac
