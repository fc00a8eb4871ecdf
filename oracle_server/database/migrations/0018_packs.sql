CREATE TABLE packs (
    game_id       text COLLATE "C" NOT NULL REFERENCES games ON DELETE CASCADE,
    first_attempt smallint NOT NULL,
    last_attempt  smallint NOT NULL,
    turns         bytea NOT NULL,
    PRIMARY KEY (game_id, first_attempt)
);
