-- The contests that are stored already keep the server's judges.
ALTER TABLE contests ADD allowed boolean NOT NULL DEFAULT true;
ALTER TABLE contests ALTER allowed SET DEFAULT false;
