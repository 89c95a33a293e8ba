# Both hooks use the gatec on PATH.
- id: gatec-lint
  name: gatec lint
  description: Prove that the two gates of each feed agree.
  entry: gatec lint
  language: system
  # A deleted spec or a changed CSV domain matters too, and the whole project is checked at once.
  always_run: true
  pass_filenames: false
- id: gatec-fmt
  name: gatec fmt
  description: Format .gate files.
  entry: gatec fmt
  language: system
  files: \.gate$
