CT dept (id INT NOT NULL, name VARCHAR(9)) UNIQUE PRIMARY INDEX (id)
CT emp (id INT NOT NULL, dept INT, pay DEC(5,1), name CHAR(5)) UNIQUE PRIMARY INDEX (id)
INS dept (1, 'tools'); INS dept (2, 'Ann'); INS dept (3, 'empty')
INS emp (10, 1, 5, 'ann'); INS emp (11, 1, 7.5, 'bob'); INS emp (12, 2, 1, 'cy'); INS emp (13, NULL, 2, 'di'); INS emp (14, 9, NULL, 'ed')

SEL e.id, d.name FROM emp e JOIN dept d ON e.dept = d.id ORDER BY 1
= 10,tools; 11,tools; 12,Ann
SEL e.id, d.id FROM emp e LEFT JOIN dept d ON e.dept = d.id AND e.pay > 4 ORDER BY 1
= 10,1; 11,1; 12,?; 13,?; 14,?
SEL e.id, d.id FROM emp e RIGHT OUTER JOIN dept d ON e.dept = d.id WHERE e.id IS NULL
= ?,3
SEL e.id, d.id FROM emp e FULL JOIN dept d ON e.dept = d.id ORDER BY 1
= ?,3; 10,1; 11,1; 12,2; 13,?; 14,?
SEL COUNT(*) FROM emp CROSS JOIN dept
= 15
-- Keys of different types meet, and text ignores case and trailing blanks unless told not to.
SEL e.id, d.id FROM emp e, dept d WHERE e.pay = d.id ORDER BY 1
= 12,1; 13,2
SEL e.id, d.id FROM emp e, dept d WHERE e.name = d.name
= 10,2
SEL e.id FROM emp e, dept d WHERE e.name = d.name (CS)
=
-- A table that is named need not be in FROM.
SEL emp.id WHERE emp.dept = dept.id AND dept.name = 'ANN'
= 12

WITH paid (d, total) AS (SEL dept, SUM(pay) FROM emp GROUP BY 1)
  SEL name, total FROM dept JOIN paid ON d = id WHERE total = (SEL MAX(total) FROM paid)
= tools,12.5
SEL id FROM dept WHERE id IN (SEL dept FROM emp) ORDER BY 1
= 1; 2
SEL id FROM dept WHERE id NOT IN (SEL dept FROM emp)
=
SEL id FROM dept WHERE id NOT IN (SEL dept FROM emp WHERE dept IS NOT NULL)
= 3
SEL id FROM emp WHERE (dept, pay) IN (SEL dept, MAX(pay) FROM emp GROUP BY 1) ORDER BY 1
= 11; 12
SEL id FROM emp WHERE pay >= ALL (SEL pay FROM emp WHERE dept = 1)
= 11
SEL id, (SEL COUNT(*) FROM emp WHERE dept = d.id) FROM dept d ORDER BY 1
= 1,2; 2,1; 3,0
SEL id FROM emp e WHERE pay > (SEL AVG(pay) FROM emp WHERE dept = e.dept)
= 11
SEL id FROM dept d WHERE id = 2 OR NOT EXISTS (SEL 1 FROM emp WHERE dept = d.id) ORDER BY 1
= 2; 3
SEL (SEL id FROM emp)
! 3669

SEL dept FROM emp UNION SEL id FROM dept ORDER BY 1
= ?; 1; 2; 3; 9
SEL dept FROM emp INTERSECT SEL id FROM dept ORDER BY 1
= 1; 2
SEL dept FROM emp MINUS ALL SEL id FROM dept ORDER BY 1
= ?; 1; 9
-- The first arm sets the types.
SEL 'ab' FROM dept WHERE id = 1 UNION ALL SEL name FROM dept WHERE id = 1 ORDER BY 1
= ab; to

SEL id, ROW_NUMBER() OVER (PARTITION BY dept ORDER BY pay DESC), RANK() OVER (ORDER BY dept), DENSE_RANK() OVER (ORDER BY dept) FROM emp ORDER BY 1
= 10,2,2,2; 11,1,2,2; 12,1,4,3; 13,1,1,1; 14,1,5,4
-- With no ROWS, the frame is the whole partition.
SEL SUM(pay) OVER (ORDER BY id), SUM(pay) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING), MAX(pay) OVER (ORDER BY id ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM emp ORDER BY id
= 15.5,5.0,7.5; 15.5,12.5,2.0; 15.5,13.5,2.0; 15.5,15.5,?; 15.5,15.5,?
SEL LAG(id) OVER (ORDER BY id), LEAD(id, 2, 0) OVER (ORDER BY id), LAST_VALUE(dept IGNORE NULLS) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) FROM emp ORDER BY id
= ?,12,1; 10,13,1; 11,14,2; 12,0,2; 13,0,9
-- Rows that tie are in one order for all the functions of a window.
SEL DISTINCT ROW_NUMBER() OVER (ORDER BY dept) + COUNT(*) OVER (ORDER BY dept ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) FROM emp
= 5
SEL dept, SUM(pay) total FROM emp GROUP BY 1 QUALIFY RANK() OVER (ORDER BY total DESC) <= 2 ORDER BY 2
= ?,2.0; 1,12.5
SEL TOP 2 WITH TIES id FROM emp WHERE dept > 0 ORDER BY dept DESC
= 14; 12
SEL COUNT(*) FROM (SEL TOP 2 WITH TIES id FROM emp ORDER BY dept) x
= 3
SEL COUNT(*) FROM (SEL TOP 50 PERCENT id FROM emp ORDER BY id) x
= 3
SEL COUNT(DISTINCT id) FROM (SEL id FROM emp SAMPLE 3) x
= 3
SEL COUNT(*) FROM (SEL id FROM emp SAMPLE .4) x
= 2
