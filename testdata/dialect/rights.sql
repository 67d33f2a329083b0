@ dbc
CREATE DATABASE sales AS PERM = 1e7
CREATE DATABASE views AS PERM = 0
CREATE USER ann AS PERM = 1e6, PASSWORD = ann
CT sales.t (id INT, secret INT)
INS sales.t (1, 2)
CREATE VIEW views.t AS SEL id FROM sales.t

@ ann
CT own (a INT)
SEL * FROM sales.t
! 3523
INS own SEL id FROM sales.t
! 3523
CT sales.u (a INT)
! 3524
DROP TABLE sales.t
! 3523
GRANT SELECT ON sales.t TO ann
! 3523

-- A view reads with the rights of its database.
@ dbc
GRANT SELECT ON views TO ann
@ ann
SEL * FROM views.t
! 3523
@ dbc
GRANT SELECT ON sales TO views WITH GRANT OPTION
GRANT INSERT, UPDATE ON sales.t TO ann
REVOKE UPDATE ON sales.t FROM ann
@ ann
INS sales.t (2, 3)
UPD sales.t SET secret = 0
! 3523
DEL sales.t
! 3523
SEL * FROM views.t ORDER BY 1
= 1; 2

-- An owner can give itself any right on what it owns.
@ dbc
GIVE sales TO ann
MODIFY USER ann AS DEFAULT DATABASE = sales
@ ann
GRANT ALL ON sales TO ann
SEL SUM(secret) FROM t
= 5
DROP DATABASE sales
! 3552
DELETE DATABASE sales
DROP DATABASE sales
@ dbc
DELETE USER ann
DROP USER ann
