-- Two versions of the source. In v2, 1% has changed: of each 1,000 rows, 8 are updated, 1 is deleted and 1 is new.
create table v1 ({definitions});
insert into v1 select {values} from generate_series(1, :rows::bigint) g, (select 0 as later) l;

create table v2 (like v1);
insert into v2 select {values}
from (
  select g, (g % 1000 in (3, 103, 203, 303, 403, 503, 603, 703))::int as later
  from generate_series(1, :rows::bigint) g where g % 1000 <> 7
  union all
  select g, 1 from generate_series(:rows::bigint + 1, 2 * :rows) g where g % 1000 = 7
) numbers;

alter table v1 add primary key ({key});
alter table v2 add primary key ({key});
vacuum (freeze, analyze) v1, v2;
