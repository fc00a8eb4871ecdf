ALTER TABLE contests
    ADD COLUMN decided_by text NOT NULL DEFAULT 'entries' CHECK (decided_by IN ('entries', 'final')),
    ADD COLUMN final_seconds integer NOT NULL DEFAULT 900,
    ADD COLUMN final_called_at timestamptz,
    ADD COLUMN final_closed_at timestamptz;

ALTER TABLE entries
    ADD COLUMN is_replaced boolean NOT NULL DEFAULT false,
    ADD COLUMN with_token boolean NOT NULL DEFAULT false;

UPDATE entries SET with_token = true WHERE replaces;

CREATE FUNCTION final_start(contest contests, own_end timestamptz) RETURNS timestamptz
    LANGUAGE sql IMMUTABLE
    RETURN CASE WHEN contest.decided_by = 'final' AND contest.ends_at IS NOT NULL
                  OR contest.final_called_at >= contest.ends_at
                THEN greatest(contest.ends_at, own_end, contest.final_called_at) END;

CREATE FUNCTION final_end(contest contests, own_end timestamptz) RETURNS timestamptz
    LANGUAGE sql STABLE
    RETURN least(
        CASE WHEN contest.play = 'remote'
             THEN final_start(contest, own_end) + make_interval(secs => contest.final_seconds) END,
        CASE WHEN contest.final_closed_at >= final_start(contest, own_end)
             THEN contest.final_closed_at END
    );

CREATE OR REPLACE VIEW contest_states AS
SELECT id AS contest_id,
       CASE window_closure(starts_at, ends_at, now())
           WHEN 'not_started' THEN 'scheduled'
           WHEN 'contest_ended' THEN
               CASE WHEN now() >= reveals_at AND NOT awaits_judges THEN 'revealed' ELSE 'ended' END
           ELSE CASE WHEN now() >= freezes_at THEN 'frozen' ELSE 'running' END
       END AS state,
       coalesce(now() >= freezes_at, false) AS frozen,
       reveals_at,
       coalesce(now() >= last_end, false) AND NOT awaits_judges AS is_over,
       awaits_judges,
       final_start(contests, NULL) AS final_starts_at,
       final_end(contests, NULL) AS final_ends_at,
       CASE WHEN now() >= final_end(contests, NULL) THEN 'over'
            WHEN now() >= final_start(contests, NULL) THEN 'open'
            WHEN decided_by = 'final' OR final_start(contests, NULL) IS NOT NULL THEN 'planned'
       END AS final_state,
       last_final_starts_at,
       last_final_ends_at
FROM contests, LATERAL (
    SELECT max(teams.ends_at) FROM teams WHERE contest_id = contests.id
) AS more_time (own_end), LATERAL (
    SELECT final_start(contests, own_end), final_end(contests, own_end)
) AS final (last_final_starts_at, last_final_ends_at), LATERAL (
    SELECT coalesce(last_final_ends_at, window_end(ends_at, own_end))
) AS window_for_all (last_end), LATERAL (
    SELECT CASE WHEN freezes_at IS NULL THEN last_end END
) AS reveal (reveals_at), LATERAL (
    SELECT last_final_starts_at IS NOT NULL AND last_final_ends_at IS NULL
    OR play = 'hosted' AND EXISTS (
        SELECT FROM submissions JOIN teams ON teams.id = team_id
        WHERE outcome IS NULL AND contest_id = contests.id
    ) OR EXISTS (
        SELECT FROM arrivals
        WHERE contest_id = contests.id AND arrived_at < last_end AND expires_at > now()
    )
) AS queue (awaits_judges);

CREATE OR REPLACE VIEW entry_windows AS
SELECT entries.id AS entry_id,
       coalesce(
           CASE WHEN entries.voided_at IS NOT NULL THEN 'entry_voided'
                WHEN entries.is_replaced THEN 'entry_replaced'
                WHEN entries.source_sha256 IS NOT NULL THEN NULL
                WHEN entries.is_final AND entries.created_at >= final_start(contests, teams.ends_at)
                THEN CASE WHEN now() >= final_end(contests, teams.ends_at) THEN 'contest_ended' END
                ELSE window_closure(contests.starts_at, window_end(contests.ends_at, teams.ends_at), now())
           END,
           CASE WHEN entries.out_of_guesses THEN 'entry_out_of_guesses' END
       ) AS closed
FROM entries
JOIN teams ON teams.id = entries.team_id
LEFT JOIN contests ON contests.id = teams.contest_id;
