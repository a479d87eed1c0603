- id: cfnx-validate
  name: cfnx validate
  description: Finds what would stop the changed CloudFormation templates from deploying.
  language: golang
  entry: cfnx validate --skip-other-files
  types: [text]
  require_serial: true # one run already uses every processor

- id: cfnx-validate-all
  name: cfnx validate (every template)
  description: The same for every template, so that a change to a snippet or a parameter file is checked too.
  language: golang
  entry: cfnx validate --skip-other-files .
  files: \.(ya?ml|json|template|toml)$
  pass_filenames: false

- id: cfnx-scan
  name: cfnx scan
  description: Runs a security scanner from PATH on the changed templates, with their loops expanded.
  language: golang
  entry: cfnx scan --skip-other-files
  args: [--with, checkov]
  types: [text]
  require_serial: true # so that the scanner starts once
