-- A data file of coverage.py in small pages, so that most mutations touch something that is read.
PRAGMA page_size = 512;
CREATE TABLE coverage_schema (version integer);
CREATE TABLE meta (key text, value text);
CREATE TABLE file (id integer primary key, path text);
CREATE TABLE context (id integer primary key, context text);
CREATE TABLE line_bits (file_id integer, context_id integer, numbits blob);
CREATE TABLE arc (file_id integer, context_id integer, fromno integer, tono integer);
INSERT INTO coverage_schema VALUES (7);
INSERT INTO meta VALUES ('version', '7.10.1');
INSERT INTO file VALUES (1, 'shop.py'), (2, 'test_shop.py');
INSERT INTO context VALUES (1, ''), (2, 'test_shop.py::test_total|run');
INSERT INTO line_bits VALUES (1, 1, x'3a0f'), (1, 2, x'00000008');
INSERT INTO arc VALUES (2, 2, -8, 9), (2, 2, 9, -8);
