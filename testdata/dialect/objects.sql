CT t (id INT NOT NULL, v INT) UNIQUE PRIMARY INDEX (id)
CREATE MULTISET TABLE trail (what VARCHAR(9), id INT, was INT, now_is INT)

CREATE TRIGGER each_row AFTER UPDATE OF (v) ON t REFERENCING OLD AS o NEW AS n FOR EACH ROW WHEN (n.v > o.v)
  (INSERT trail ('up', n.id, o.v, n.v);)
CREATE TRIGGER each_statement AFTER INSERT ON t REFERENCING NEW_TABLE AS added FOR EACH STATEMENT
  (INSERT trail SELECT 'added', COUNT(*), NULL, SUM(v) FROM added;)
CREATE TRIGGER guard AFTER DELETE ON t REFERENCING OLD AS o FOR EACH ROW WHEN (o.v > 0) (ABORT 'not empty';)
INS t (1, 10)
INS t SEL id + 1, 20 FROM t
UPD t SET v = 15
SEL * FROM trail ORDER BY 1, 4
= added,1,?,10; added,1,?,20; up,1,10,15
DEL t
! 3513
ALTER TRIGGER guard DISABLED
DEL t WHERE id = 2
# 1
DROP TABLE t
! 5313
DROP TRIGGER each_row
DROP TRIGGER each_statement
DROP TRIGGER guard

CREATE VIEW big (k, twice) AS LOCKING ROW FOR ACCESS SEL id, v * 2 FROM t WHERE v > 10
CREATE VIEW big AS SEL * FROM t
! 3804
SEL * FROM big
= 1,30
REPLACE VIEW big AS SEL * FROM t WHERE v > 10
INS big (2, 5); UPD big SET v = v + 1
SEL v FROM t ORDER BY id
= 16; 5
CREATE VIEW total AS SEL SUM(v) s FROM t
DEL total
! 3823
DROP TABLE big
! 3853

CREATE MACRO put (k INT, amount INT DEFAULT 1) AS (UPD t SET v = v + :amount WHERE id = :k ELSE INS t (:k, :amount); SEL v FROM t WHERE id = :k;)
EXEC put (3)
! 3816
EXEC put (3,)
= 1
EXEC put (amount = 4, k = '3')
= 5
EXEC put (1, 2, 3)
! 3817
EXEC nothing
! 3824

CREATE TABLE copy1 AS t WITH DATA
INS copy1 (1, 0)
! 2801
CREATE TABLE copy2 AS (SEL v, COUNT(*) n FROM t GROUP BY 1) WITH DATA PRIMARY INDEX (n)
CREATE TABLE copy3 AS t WITH NO DATA
SEL * FROM copy2 WHERE NOT EXISTS (SEL 1 FROM copy3) ORDER BY 1
= 5,2; 16,1
CREATE TABLE copy4 AS (SEL 1 / (v - 5) x FROM t) WITH DATA
! 2618
SEL * FROM copy4
! 3807

ALTER TABLE copy1 ADD note VARCHAR(5) DEFAULT 'none', DROP v
ALTER TABLE copy1 RENAME note TO remark
ALTER TABLE copy1 DROP id
! 3557
ALTER TABLE copy1 ADD CHECK (id < 3)
! 5317
RENAME TABLE copy1 TO copy2
! 3803
RENAME TABLE copy1 TO kept
SEL id, remark FROM kept ORDER BY 1
= 1,none; 2,none; 3,none

CT doc (id INT, body CLOB, picture BLOB(10))
INS doc (1, 'text', 'CAFE'XB)
UPD doc SET body = body || LPAD('', 30000, 'x') || LPAD('', 30000, 'y') || LPAD('', 30000, 'z')
SEL CHARACTER_LENGTH(body), SUBSTR(body, 30003, 4), picture FROM doc
= 90004,xxyy,CAFE
SEL id FROM doc ORDER BY body
! 5690

CREATE VOLATILE TABLE brief (a INT)
CREATE VOLATILE TABLE lasting AS (SEL id FROM t) WITH DATA ON COMMIT PRESERVE ROWS
CREATE GLOBAL TEMPORARY TABLE scratch (a INT) ON COMMIT PRESERVE ROWS
INS brief (1); INS scratch (1); SEL * FROM brief
= 1
SEL COUNT(*) FROM brief; SEL COUNT(*) FROM lasting; SEL COUNT(*) FROM scratch
= 0; 3; 1
@ db
SEL * FROM lasting
! 3807
SEL COUNT(*) FROM scratch
= 0

COMMENT ON TABLE t IS 'the first'
COMMENT ON COLUMN t.v 'an amount'
COLLECT STATISTICS COLUMN (v) ON t
COLLECT STATS ON kept
! 3624
SET QUERY_BAND = 'job=nightly;' FOR SESSION
HELP STATISTICS t
= v
HELP TABLE t
~ id\s*,I\s*,.* v\s*,I\s*,an amount
SHOW TABLE t
~ (?s)CREATE SET TABLE db.t.*id INTEGER NOT NULL.*UNIQUE PRIMARY INDEX \( ?id ?\)
SHOW VIEW big
~ ^REPLACE VIEW big AS SEL \* FROM t WHERE v > 10

SEL TRIM(TableName), TableKind, CommentString FROM DBC.TablesV WHERE DatabaseName = 'DB' AND TableName IN ('t', 'big', 'put') ORDER BY 1
= big,V,?; put,M,?; t,T,the first
SEL TRIM(ColumnName), TRIM(ColumnType), Nullable FROM dbc.columns WHERE TableName = 'kept' ORDER BY ColumnId
= id,I,N; remark,CV,Y
SEL IndexType, UniqueFlag, ColumnName FROM DBC.IndicesV WHERE TableName = 't'
= P,Y,id
SEL COUNT(*) - HASHAMP(), SIGN(SUM(CurrentPerm)) FROM DBC.TableSizeV WHERE TableName = 't'
= 1,1
SEL DBKind FROM DBC.DatabasesV WHERE DatabaseName = USER
= U
SEL TRIM(UserName) FROM DBC.SessionInfoV WHERE SessionNo = SESSION
= db
SEL COUNT(*) FROM DBC.DBCInfoV WHERE InfoKey = 'VERSION'
= 1
SEL ErrorText FROM DBC.ErrorMsgs WHERE ErrorCode = 2801
~ (?i)duplicate
