ALTER TABLE players
    ALTER name_key DROP NOT NULL,
    ADD is_deleted boolean NOT NULL DEFAULT false,
    ADD CONSTRAINT the_deleted_are_anonymous CHECK (
        CASE WHEN is_deleted THEN num_nonnulls(name_key, password_hash, oidc_issuer, oidc_subject) = 0
             ELSE name_key IS NOT NULL END
    );

ALTER TABLE lobby ADD expiry_told boolean NOT NULL DEFAULT false;
ALTER TABLE challenges ADD expiry_told boolean NOT NULL DEFAULT false;

-- A declined challenge held the end of the day for which it is shown, and now holds its own end.
UPDATE challenges SET expires_at = expires_at - interval '1 day' WHERE declined;

ALTER TABLE outbox ADD mentioned_id bigint;

CREATE TABLE untold (
    subject   text COLLATE "C" NOT NULL,
    player_id bigint NOT NULL REFERENCES players,
    PRIMARY KEY (subject, player_id)
);
