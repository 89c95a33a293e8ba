create table orders ({definitions}, batch int, deleted_at timestamp, primary key ({key}));
create unlogged table stage ({definitions});
create table trap (like stage);
create table quarantine (like stage);
create table batch_log (
  id serial primary key, started timestamptz default now(), finished timestamptz,
  staged int, trapped int, quarantined int, upserted int, deleted int
);
