CT d (n INT)
INS d (0); INS d (1); INS d (2); INS d (3); INS d (4); INS d (5); INS d (6); INS d (7); INS d (8); INS d (9)
CT t (id INT NOT NULL, code VARCHAR(9), kind INT, made DATE) UNIQUE PRIMARY INDEX (id), UNIQUE INDEX (code), INDEX by_kind (kind)
INS t SEL a.n * 100 + b.n * 10 + c.n AS i, 'c' || TRIM(i), c.n, DATE '2024-01-01' + i FROM d a, d b, d c
# 1000

SEL id FROM t WHERE code = 'C42 '
= 42
SEL COUNT(*) FROM t WHERE kind IN (3, 4)
= 200
INS t (1000, 'C7', 0, NULL)
! 2803
UPD t SET code = 'c8' WHERE id = 7
! 2803
UPD t SET code = 'c' || TRIM(id + 1), kind = kind / 2, id = id + 5000
DEL t WHERE kind = 4
# 200
SEL id FROM t WHERE code = 'c42' OR code = 'c9'
= 5041
CREATE INDEX (kind) ON t
! 3534
DROP INDEX by_kind ON t
CREATE UNIQUE INDEX (kind) ON t
! 2803
DROP INDEX (kind) ON t
! 3526
CREATE JOIN INDEX by_day AS SEL made, id FROM t PRIMARY INDEX (made)
INS t (1, NULL, 1, DATE '2024-01-02')
SEL id FROM t WHERE made = '2024-01-02' ORDER BY 1
= 1; 5001
EXPLAIN SEL id FROM t WHERE made = '2024-01-02'
~ join\s+index\s+db.by_day
DROP TABLE t
! 5313
DROP JOIN INDEX by_day

CT parent (id INT NOT NULL PRIMARY KEY, v INT)
CT child (id INT, p INT REFERENCES parent (id))
CT soft (id INT, FOREIGN KEY (id) REFERENCES WITH NO CHECK OPTION parent (id))
INS parent (1, 0); INS parent (2, 0); INS child (1, 1); INS child (2, NULL); INS soft (9)
INS child (3, 3)
! 2700
INS child SEL n, n FROM d
! 2700
UPD child SET p = 5
! 2700
DEL parent
! 2700
UPD parent SET id = 7 WHERE id = 1
! 2700
UPD parent SET v = 1; DEL parent WHERE id = 2
DROP TABLE parent
! 5313
CT bad (p INT REFERENCES parent (v))
! 3977
ALTER TABLE d ADD FOREIGN KEY (n) REFERENCES parent (id)
! 2700

CT p (id INT, made DATE NOT NULL, v INT) PRIMARY INDEX (id)
  PARTITION BY RANGE_N (made BETWEEN DATE '2024-01-01' AND DATE '2024-12-31' EACH INTERVAL '1' MONTH)
INS p SEL n, ADD_MONTHS(DATE '2024-01-15', n), 0 FROM d
INS p (1, '2025-01-01', 0)
! 5728
UPD p SET made = made + 31 WHERE id = 1
SEL id, PARTITION FROM p WHERE made BETWEEN '2024-02-01' AND '2024-04-14' ORDER BY 1
= 1,3; 2,3
EXPLAIN SEL id FROM p WHERE made BETWEEN '2024-02-01' AND '2024-04-14'
~ in 3 of its 12 partitions
CT moving (made DATE) PRIMARY INDEX (made) PARTITION BY RANGE_N (made BETWEEN CURRENT_DATE AND DATE '2030-01-01')
! 20001
CT q (id INT, v INT) PRIMARY INDEX (id) PARTITION BY CASE_N (v < 3, v < 6, NO CASE, UNKNOWN)
INS q SEL n, NULLIF(n, 9) FROM d
SEL PARTITION, COUNT(*) FROM q GROUP BY 1 ORDER BY 1
= 1,3; 2,3; 3,3; 4,1
