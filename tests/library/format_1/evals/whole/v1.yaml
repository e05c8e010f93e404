format: 1
kind: composite
name: whole
aggregation: weighted_avg
threshold: 0.5
child_type: mixed
children:
- name: strict
  weight: 1.0
  threshold: 0.5
  required: true
  eval:
    saved: strict
    version: 1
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
- name: numeric_similarity
  weight: 1.0
  threshold: 0.5
  required: false
  eval:
    kind: check
    name: numeric_similarity
    builtin: true
