

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.gatec_batches (
    feed text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    batch bigint NOT NULL,
    status text,
    mode text,
    backfill boolean,
    started_at timestamp without time zone,
    finished_at timestamp without time zone,
    extracted bigint,
    inserted bigint,
    updated bigint,
    unchanged bigint,
    stale bigint,
    trapped bigint,
    quarantined bigint,
    flagged bigint,
    released bigint,
    deleted bigint,
    discarded bigint,
    in_trap bigint,
    in_quarantine bigint,
    violations text,
    earliest_modified timestamp without time zone,
    fingerprint text,
    source_fingerprint text,
    error text,
    skipped bigint,
    live_before bigint,
    load_plan text
)
WITH (fillfactor='96');

CREATE TABLE public.gatec_feeds (
    target text NOT NULL COLLATE pg_catalog."C",
    feed text,
    key_columns text,
    format_version bigint
)
WITH (fillfactor='96');

CREATE TABLE public.gatec_files (
    feed text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    batch bigint NOT NULL,
    sequence_number bigint NOT NULL,
    status text NOT NULL,
    mode text NOT NULL,
    path text NOT NULL,
    staged_path text NOT NULL,
    file_format text NOT NULL,
    row_count bigint NOT NULL,
    other_records bigint NOT NULL,
    byte_count bigint NOT NULL,
    sha256 text NOT NULL
)
WITH (fillfactor='96');

CREATE TABLE public.gatec_memory (
    target text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL COLLATE pg_catalog."C",
    content text
)
WITH (fillfactor='96');

CREATE TABLE public.gatec_overrides (
    target text NOT NULL COLLATE pg_catalog."C",
    override text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='96');

ALTER TABLE ONLY public.gatec_overrides REPLICA IDENTITY FULL;

CREATE TABLE public.payments__all (
    id bigint NOT NULL,
    amount numeric(12,2),
    at timestamp without time zone,
    _gate_batch bigint,
    _gate_flags text,
    _gate_deleted_at timestamp without time zone
)
WITH (fillfactor='96');

CREATE VIEW public.payments AS
 SELECT payments__all.id,
    payments__all.amount,
    payments__all.at,
    payments__all._gate_batch,
    payments__all._gate_flags,
    payments__all._gate_deleted_at
   FROM public.payments__all
  WHERE (payments__all._gate_deleted_at IS NULL);

CREATE TABLE public.payments__quarantine (
    id text,
    amount text,
    at text,
    _gate_rules text,
    _gate_key text NOT NULL COLLATE pg_catalog."C",
    _gate_copy bigint NOT NULL,
    _gate_escaped text,
    _gate_batch bigint,
    _gate_since timestamp without time zone
)
WITH (fillfactor='96');

CREATE TABLE public.payments__sent (
    id bigint NOT NULL,
    amount numeric(12,2),
    at timestamp without time zone,
    _gate_batch bigint
)
WITH (fillfactor='96');

CREATE TABLE public.payments__trap (
    id bigint NOT NULL,
    amount numeric(12,2),
    at timestamp without time zone,
    _gate_batch bigint,
    _gate_since timestamp without time zone
)
WITH (fillfactor='96');

INSERT INTO public.gatec_batches VALUES ('payments', 'payments', 1, 'ok', 'full', true, '2027-01-04 17:43:09.994466', '2027-01-04 17:43:11.270793', 2, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '{"type": 0, "required": 0, "duplicate-key": 0}', NULL, '5206e8005caa1b20', 'e07bbbd1759b53f9', NULL, 0, 0, 'full/streamed/converted');
INSERT INTO public.gatec_batches VALUES ('payments', 'payments', 2, 'ok', 'incremental', false, '2027-01-04 17:43:14.607603', '2027-01-04 17:43:17.470742', 2, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '{"type": 0, "required": 0, "duplicate-key": 0, "short-row": 0}', '2024-03-01 11:00:00', '5206e8005caa1b20', 'e07bbbd1759b53f9', NULL, 0, 2, 'incremental/filtered/converted');

INSERT INTO public.gatec_feeds VALUES ('payments', 'payments', 'id', 2);

INSERT INTO public.gatec_files VALUES ('payments', 'payments', 1, 1, 'published', 'incremental', 'out/payments-1.csv', 'out/.gatec-a2603bb01b9f-vjolaskmvusd.tmp', 'csv', 2, 1, 41, '9a0660f9c4e322af6e1f09d7a08e1565335be685183bb66d79c8b7e91a00c1dc');
INSERT INTO public.gatec_files VALUES ('payments', 'payments', 2, 2, 'published', 'incremental', 'out/payments-2.csv', 'out/.gatec-a2603bb01b9f-rtxwnsgopuyr.tmp', 'csv', 1, 1, 31, '1708741120d360483e6abe80061142bedd336d151994b0f05e5acb60f6765cad');

INSERT INTO public.gatec_memory VALUES ('payments', 'source', 'src: entries');

INSERT INTO public.payments__all VALUES (1, 1.00, '2024-03-01 10:00:00', 1, NULL, NULL);
INSERT INTO public.payments__all VALUES (2, 2.50, '2024-03-01 11:00:00', 2, NULL, NULL);

INSERT INTO public.payments__sent VALUES (1, 1.00, '2024-03-01 10:00:00', 1);
INSERT INTO public.payments__sent VALUES (2, 2.50, '2024-03-01 11:00:00', 2);

ALTER TABLE ONLY public.gatec_batches
    ADD CONSTRAINT gatec_batches_pkey PRIMARY KEY (target, batch);

ALTER TABLE ONLY public.gatec_feeds
    ADD CONSTRAINT gatec_feeds_pkey PRIMARY KEY (target);

ALTER TABLE ONLY public.gatec_files
    ADD CONSTRAINT gatec_files_pkey PRIMARY KEY (target, batch);

ALTER TABLE ONLY public.gatec_memory
    ADD CONSTRAINT gatec_memory_pkey PRIMARY KEY (target, topic);

ALTER TABLE ONLY public.payments__all
    ADD CONSTRAINT payments__all_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.payments__quarantine
    ADD CONSTRAINT payments__quarantine_pkey PRIMARY KEY (_gate_key, _gate_copy);

ALTER TABLE ONLY public.payments__sent
    ADD CONSTRAINT payments__sent_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.payments__trap
    ADD CONSTRAINT payments__trap_pkey PRIMARY KEY (id);

