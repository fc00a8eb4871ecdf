ALTER TABLE teams ADD COLUMN has_tries boolean NOT NULL DEFAULT false;

ALTER TABLE submissions
    ADD COLUMN is_practice boolean NOT NULL DEFAULT false,
    ADD COLUMN tried_games jsonb NOT NULL DEFAULT '[]',
    ADD CONSTRAINT a_try_has_no_entry CHECK (NOT is_practice OR entry_id IS NULL);

-- A try does not hold back the reveal.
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
       coalesce(now() >= last_end, false) AND NOT awaits_judges AS is_over,  -- for every team
       awaits_judges,
       final_start(contests, NULL) AS final_starts_at,  -- these three are for most teams
       final_end(contests, NULL) AS final_ends_at,
       CASE WHEN now() >= final_end(contests, NULL) THEN 'over'
            WHEN now() >= final_start(contests, NULL) THEN 'open'
            WHEN decided_by = 'final' OR final_start(contests, NULL) IS NOT NULL THEN 'planned'
       END AS final_state,
       last_final_starts_at,
       last_final_ends_at,
       late_end(contests, NULL) AS late_ends_at
FROM contests, LATERAL (
    SELECT max(teams.ends_at) FROM teams WHERE contest_id = contests.id
) AS more_time (own_end), LATERAL (
    SELECT final_start(contests, own_end), final_end(contests, own_end)
) AS final (last_final_starts_at, last_final_ends_at), LATERAL (
    SELECT coalesce(last_final_ends_at, late_end(contests, own_end), window_end(ends_at, own_end))
) AS window_for_all (last_end), LATERAL (
    SELECT CASE WHEN freezes_at IS NULL THEN last_end END  -- a freeze holds the reveal back
) AS reveal (reveals_at), LATERAL (
    SELECT last_final_starts_at IS NOT NULL AND last_final_ends_at IS NULL
    OR play = 'hosted' AND EXISTS (
        SELECT FROM submissions JOIN teams ON teams.id = team_id
        WHERE outcome IS NULL AND NOT is_practice AND contest_id = contests.id
    ) OR EXISTS (
        SELECT FROM arrivals
        WHERE contest_id = contests.id AND arrived_at < last_end AND expires_at > now()
    )
) AS queue (awaits_judges);
