ALTER TABLE untold DROP CONSTRAINT untold_pkey, ADD PRIMARY KEY (subject, player_id);
