ALTER TABLE entries ADD COLUMN salt bytea;
