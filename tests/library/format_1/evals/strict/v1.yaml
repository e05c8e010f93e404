format: 1
kind: composite
name: strict
aggregation: weighted_avg
threshold: 0.9
child_type: pass_fail
children:
- name: one_line
  weight: 1.0
  threshold: 0.5
  required: false
  eval:
    kind: check
    name: one_line
    builtin: true
- name: is_json
  weight: 1.0
  threshold: 0.5
  required: false
  eval:
    kind: check
    name: is_json
    builtin: true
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
