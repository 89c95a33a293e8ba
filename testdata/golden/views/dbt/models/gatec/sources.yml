# Written by gatec build. Change the spec, not this file.
version: 2
sources:
  - name: gatec_LANDED
    schema: "LANDED"
    quoting: { schema: true, identifier: true }
    tables:
      - name: "CUSTOMERS"
        identifier: "CUSTOMERS"
      - name: "PAYMENTS"
        identifier: "PAYMENTS"
