# Written by gatec build. Change the spec, not this file.
version: 2
models:
  - name: "customers"
    description: "The rows that are included, and break no rule that would quarantine them.\n\n- Excluded when `country == \"Scotland\"`, because `taxed by another system`\n- Included when `country in [\"England\", \"Wales\", \"R&D \\\\ $$ {{ '{' }}{ lab }}\"]`\n- Rule `one_account`: `unique(email)`, else quarantine\n- Rule `has_email`: `lower(trim(email)) contains \"@\"`, else flag"
    config:
      materialized: view
      alias: "CUSTOMERS"
      schema: "FINANCE"
    columns:
      - name: "id"
        description: "Declared as int, in the key, never null."
      - name: "country"
        description: "Declared as string, of the domain `Country`."
      - name: "email"
        description: "Declared as string."
      - name: "_gate_flags"
        description: "The rules that the row breaks, with commas between them."
  - name: "customers__trap"
    description: "The rows that are neither excluded nor included, and wait for a decision.\n\n- Excluded when `country == \"Scotland\"`, because `taxed by another system`\n- Included when `country in [\"England\", \"Wales\", \"R&D \\\\ $$ {{ '{' }}{ lab }}\"]`"
    config:
      materialized: view
      alias: "CUSTOMERS__TRAP"
      schema: "FINANCE"
    columns:
      - name: "id"
        description: "Declared as int, in the key, never null."
      - name: "country"
        description: "Declared as string, of the domain `Country`."
      - name: "email"
        description: "Declared as string."
  - name: "customers__quarantine"
    description: "The rows that break a rule, with their values as text.\n\n- Rule `one_account`: `unique(email)`, else quarantine"
    config:
      materialized: view
      alias: "CUSTOMERS__QUARANTINE"
      schema: "FINANCE"
    columns:
      - name: "id"
        description: "As it came, if it is invalid. Declared as int, in the key."
      - name: "country"
        description: "As it came, if it is invalid. Declared as string, of the domain `Country`."
      - name: "email"
        description: "As it came, if it is invalid. Declared as string."
      - name: "_gate_rules"
        description: "The rules that the row breaks, with commas between them."
