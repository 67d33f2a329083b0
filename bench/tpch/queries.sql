/* 1: pricing summary */
SEL l_returnflag, l_linestatus, SUM(l_quantity), SUM(l_extendedprice), SUM(l_extendedprice * (1 - l_discount)),
    SUM(l_extendedprice * (1 - l_discount) * (1 + l_tax)), AVG(l_quantity), AVG(l_extendedprice), AVG(l_discount), COUNT(*)
FROM lineitem WHERE l_shipdate <= DATE '1998-12-01' - INTERVAL '90' DAY GROUP BY 1, 2 ORDER BY 1, 2

/* 2: cheapest supplier */
SEL TOP 100 s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
FROM part, partsupp, supplier, nation, region
WHERE p_partkey = ps_partkey AND ps_suppkey = s_suppkey AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey
  AND r_name = 'EUROPE' AND p_size = 15 AND p_type LIKE '%BRASS'
  AND ps_supplycost = (SEL MIN(ps_supplycost) FROM partsupp, supplier, nation, region
      WHERE ps_partkey = p_partkey AND ps_suppkey = s_suppkey AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey AND r_name = 'EUROPE')
ORDER BY 1 DESC, 3, 2, 4

/* 3: shipping priority */
SEL TOP 10 l_orderkey, SUM(l_extendedprice * (1 - l_discount)) AS revenue, o_orderdate, o_shippriority
FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
GROUP BY 1, 3, 4 ORDER BY revenue DESC, 3, 1

/* 4: order priority */
SEL o_orderpriority, COUNT(*) FROM orders
WHERE o_orderdate >= DATE '1993-07-01' AND o_orderdate < DATE '1993-07-01' + INTERVAL '3' MONTH
  AND EXISTS (SEL * FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
GROUP BY 1 ORDER BY 1

/* 5: local supplier volume */
SEL n_name, SUM(l_extendedprice * (1 - l_discount)) FROM customer, orders, lineitem, supplier, nation, region
WHERE c_custkey = o_custkey AND o_orderkey = l_orderkey AND l_suppkey = s_suppkey AND c_nationkey = s_nationkey
  AND s_nationkey = n_nationkey AND n_regionkey = r_regionkey AND r_name = 'ASIA'
  AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1994-01-01' + INTERVAL '1' YEAR
GROUP BY 1 ORDER BY 2 DESC

/* 6: revenue change */
SEL SUM(l_extendedprice * l_discount) FROM lineitem
WHERE l_shipdate >= '1994-01-01' AND l_shipdate < '1995-01-01' AND l_discount BETWEEN .06 - .01 AND .06 + .01 AND l_quantity < 24

/* 7: volume shipping */
SEL seller, buyer, yr, SUM(volume) FROM (
  SEL a.n_name, b.n_name, EXTRACT(YEAR FROM l_shipdate), l_extendedprice * (1 - l_discount)
  FROM supplier, lineitem, orders, customer, nation a, nation b
  WHERE s_suppkey = l_suppkey AND l_orderkey = o_orderkey AND o_custkey = c_custkey AND s_nationkey = a.n_nationkey AND c_nationkey = b.n_nationkey
    AND (a.n_name = 'FRANCE' AND b.n_name = 'GERMANY' OR a.n_name = 'GERMANY' AND b.n_name = 'FRANCE')
    AND l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31') shipping (seller, buyer, yr, volume)
GROUP BY 1, 2, 3 ORDER BY 1, 2, 3

/* 8: market share */
SEL yr, CAST(SUM(CASE WHEN seller = 'BRAZIL' THEN volume ELSE 0 END) / SUM(volume) AS DECIMAL(18,4)) FROM (
  SEL EXTRACT(YEAR FROM o_orderdate), l_extendedprice * (1 - l_discount), b.n_name
  FROM part, supplier, lineitem, orders, customer, nation a, nation b, region
  WHERE p_partkey = l_partkey AND s_suppkey = l_suppkey AND l_orderkey = o_orderkey AND o_custkey = c_custkey AND c_nationkey = a.n_nationkey
    AND a.n_regionkey = r_regionkey AND s_nationkey = b.n_nationkey AND r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL'
    AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31') sales (yr, volume, seller)
GROUP BY 1 ORDER BY 1

/* 9: product profit */
SEL n_name, EXTRACT(YEAR FROM o_orderdate), SUM(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity)
FROM part, supplier, lineitem, partsupp, orders, nation
WHERE s_suppkey = l_suppkey AND ps_suppkey = l_suppkey AND ps_partkey = l_partkey AND p_partkey = l_partkey
  AND o_orderkey = l_orderkey AND s_nationkey = n_nationkey AND p_name LIKE '%green%'
GROUP BY 1, 2 ORDER BY 1, 2 DESC

/* 10: returned items */
SEL TOP 20 c_custkey, c_name, SUM(l_extendedprice * (1 - l_discount)), c_acctbal, n_name, c_address, c_phone, c_comment
FROM customer, orders, lineitem, nation
WHERE c_custkey = o_custkey AND o_orderkey = l_orderkey AND c_nationkey = n_nationkey AND l_returnflag = 'R'
  AND o_orderdate >= DATE '1993-10-01' AND o_orderdate < DATE '1993-10-01' + INTERVAL '3' MONTH
GROUP BY 1, 2, 4, 5, 6, 7, 8 ORDER BY 3 DESC, 1

/* 11: important stock */
WITH stock (item, worth) AS (SEL ps_partkey, ps_supplycost * ps_availqty FROM partsupp, supplier, nation
    WHERE ps_suppkey = s_suppkey AND s_nationkey = n_nationkey AND n_name = 'GERMANY')
SEL item, SUM(worth) FROM stock GROUP BY 1 HAVING SUM(worth) > (SEL SUM(worth) * 0.001 FROM stock) ORDER BY 2 DESC, 1

/* 12: shipping modes */
SEL l_shipmode, SUM(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END),
    SUM(CASE WHEN o_orderpriority NOT IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END)
FROM orders JOIN lineitem ON o_orderkey = l_orderkey
WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_shipdate < l_commitdate AND l_commitdate < l_receiptdate AND EXTRACT(YEAR FROM l_receiptdate) = 1994
GROUP BY 1 ORDER BY 1

/* 13: customer distribution */
SEL placed, COUNT(*) FROM (
  SEL c_custkey, COUNT(o_orderkey) FROM customer LEFT JOIN orders ON c_custkey = o_custkey AND o_comment NOT LIKE '%special%requests%'
  GROUP BY 1) counted (buyer, placed)
GROUP BY 1 ORDER BY 2 DESC, 1 DESC

/* 14: promotion effect */
SEL CAST(100.00 * SUM(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
    / SUM(l_extendedprice * (1 - l_discount)) AS DECIMAL(18,6))
FROM lineitem, part WHERE l_partkey = p_partkey AND l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-09-01' + INTERVAL '1' MONTH

/* 15: top supplier */
WITH revenue (seller, total) AS (SEL l_suppkey, SUM(l_extendedprice * (1 - l_discount)) FROM lineitem
    WHERE l_shipdate >= DATE '1996-01-01' AND l_shipdate < DATE '1996-01-01' + INTERVAL '3' MONTH GROUP BY 1)
SEL s_suppkey, s_name, s_address, s_phone, total FROM supplier, revenue
WHERE s_suppkey = seller AND total = (SEL MAX(total) FROM revenue) ORDER BY 1

/* 16: parts and suppliers */
SEL p_brand, p_type, p_size, COUNT(DISTINCT ps_suppkey) FROM partsupp, part
WHERE p_partkey = ps_partkey AND p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
  AND ps_suppkey NOT IN (SEL s_suppkey FROM supplier WHERE s_comment LIKE '%customer%complaints%')
GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3

/* 17: small orders */
SEL CAST(SUM(l_extendedprice) / 7.0 AS DECIMAL(18,2)) FROM lineitem, part
WHERE p_partkey = l_partkey AND p_brand = 'Brand#23' AND p_container = 'MED BOX'
  AND 5 * l_quantity < (SEL AVG(l_quantity) FROM lineitem WHERE l_partkey = p_partkey)

/* 18: large orders */
SEL TOP 100 c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, SUM(l_quantity) FROM customer, orders, lineitem
WHERE c_custkey = o_custkey AND o_orderkey = l_orderkey AND o_orderkey IN (SEL l_orderkey FROM lineitem GROUP BY 1 HAVING SUM(l_quantity) > 300)
GROUP BY 1, 2, 3, 4, 5 ORDER BY 5 DESC, 4, 3

/* 19: discounted revenue */
SEL SUM(l_extendedprice * (1 - l_discount)) FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE l_shipmode IN ('AIR', 'REG AIR') AND l_shipinstruct = 'DELIVER IN PERSON' AND (
  p_brand = 'Brand#12' AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG') AND l_quantity BETWEEN 1 AND 11 AND p_size BETWEEN 1 AND 5 OR
  p_brand = 'Brand#23' AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK') AND l_quantity BETWEEN 10 AND 20 AND p_size BETWEEN 1 AND 10 OR
  p_brand = 'Brand#34' AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG') AND l_quantity BETWEEN 20 AND 30 AND p_size BETWEEN 1 AND 15)

/* 20: parts to promote */
SEL s_name, s_address FROM supplier, nation
WHERE s_nationkey = n_nationkey AND n_name = 'CANADA' AND s_suppkey IN (
  SEL ps_suppkey FROM partsupp WHERE ps_partkey IN (SEL p_partkey FROM part WHERE p_name LIKE 'forest%')
    AND ps_availqty > (SEL 0.5 * SUM(l_quantity) FROM lineitem WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
        AND l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1994-01-01' + INTERVAL '1' YEAR))
ORDER BY 1

/* 21: suppliers who kept orders waiting */
SEL TOP 100 s_name, COUNT(*) FROM supplier, lineitem mine, orders, nation
WHERE s_suppkey = mine.l_suppkey AND o_orderkey = mine.l_orderkey AND s_nationkey = n_nationkey AND n_name = 'SAUDI ARABIA'
  AND o_orderstatus = 'F' AND mine.l_receiptdate > mine.l_commitdate
  AND EXISTS (SEL * FROM lineitem x WHERE x.l_orderkey = mine.l_orderkey AND x.l_suppkey <> mine.l_suppkey)
  AND NOT EXISTS (SEL * FROM lineitem y WHERE y.l_orderkey = mine.l_orderkey AND y.l_suppkey <> mine.l_suppkey AND y.l_receiptdate > y.l_commitdate)
GROUP BY 1 ORDER BY 2 DESC, 1

/* 22: sales opportunity */
WITH chosen (buyer, country, balance) AS (SEL c_custkey, SUBSTR(c_phone, 1, 2), c_acctbal FROM customer
    WHERE SUBSTR(c_phone, 1, 2) IN ('13', '31', '23', '29', '30', '18', '17'))
SEL country, COUNT(*), SUM(balance) FROM chosen
WHERE balance > (SEL AVG(balance) FROM chosen WHERE balance > 0) AND NOT EXISTS (SEL * FROM orders WHERE o_custkey = buyer)
GROUP BY 1 ORDER BY 1
