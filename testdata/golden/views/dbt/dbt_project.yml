# Written by gatec build. Change the spec, not this file.
name: gatec
profile: gatec
quoting:
  identifier: true
