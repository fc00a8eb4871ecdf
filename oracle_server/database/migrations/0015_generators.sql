ALTER TABLE games ADD COLUMN generator text;

CREATE TABLE reference_games (
    key           text COLLATE "C" PRIMARY KEY,
    claimed_until timestamptz NOT NULL,
    histogram     jsonb
);
