-- Written by gatec build for feed customers. Change the spec, not this file.
-- Warns while rows are held.

{{ config(severity='warn') }}
SELECT * FROM {{ ref('customers__trap') }}
