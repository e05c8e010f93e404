format: 1
kind: composite
name: flat
aggregation: weighted_avg
threshold: 0.5
child_type: pass_fail
children:
- name: kind
  weight: 1.0
  threshold: 0.5
  required: false
  eval:
    kind: judge
    name: kind
    instructions: Is {{output}} kind, given {{conversation}}?
    output: pass_fail
    multiple: false
- name: signed
  weight: 1.0
  threshold: 0.5
  required: false
  eval:
    kind: check
    name: signed
    output: pass_fail
    arguments:
      output: text
      mark: text
      token: any
    defaults:
      mark: .
      token: token-stored-by-format-1
    function_name: signed
    file: signed_1de77ac9.py
- name: contains
  weight: 1.0
  threshold: 0.5
  required: false
  params:
    text: '5'
  defaults:
    case_sensitive: true
  eval:
    kind: check
    name: contains
    builtin: true
