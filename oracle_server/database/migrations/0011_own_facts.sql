ALTER TABLE teams ADD COLUMN has_submissions boolean NOT NULL DEFAULT false;

UPDATE teams SET has_submissions = true WHERE id IN (SELECT team_id FROM submissions);

-- A team of one had a copy of its member's id and address.
UPDATE teams SET external_id = NULL, email = NULL
FROM members
WHERE team_id = teams.id
  AND (members.external_id, members.email) IS NOT DISTINCT FROM (teams.external_id, teams.email)
  AND NOT EXISTS (SELECT FROM members AS other WHERE other.team_id = teams.id AND other.id <> members.id);

ALTER TABLE acts ADD COLUMN parts jsonb;
