-- The load as a careful engineer would tune it by hand, in one transaction: binary COPY, unchanged rows
-- dropped by a join before the upsert, and a plain INSERT into an empty target.
begin;
insert into batch_log default values returning id as batch \gset
truncate stage, trap, quarantine;
\copy stage from program 'psql -X -d "$SOURCE" -c "copy ($EXTRACT) to stdout (format binary)"' (format binary)
\set staged :ROW_COUNT
analyze stage;

insert into trap select * from stage where (product in ({included})) is not true;
\set trapped :ROW_COUNT
insert into quarantine select * from stage where product in ({included}) and (amount >= 0) is not true;
\set quarantined :ROW_COUNT

select not exists (select from orders) as first \gset
insert into orders as t select s.*, :batch from (
  select distinct on ({key}) * from stage s
  where not exists (select from orders t where {same key} and t.modified >= s.modified and t.deleted_at is null)
  order by {key}, modified desc) s
where product in ({included}) and amount >= 0
\if :first
;
\else
on conflict ({key}) do update set {updates}, batch = excluded.batch, deleted_at = null
where excluded.modified > t.modified or t.deleted_at is not null;
\endif
\set upserted :ROW_COUNT

update orders t set deleted_at = now(), batch = :batch
where deleted_at is null and not exists (select from stage s where {same key});
\set deleted :ROW_COUNT

update batch_log
set (finished, staged, trapped, quarantined, upserted, deleted) = (clock_timestamp(), :staged, :trapped, :quarantined, :upserted, :deleted)
where id = :batch;
commit;
