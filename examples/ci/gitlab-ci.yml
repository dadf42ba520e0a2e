# The job's image needs netrender on its PATH.
network-files:
  script:
    - sh check.sh hosts
  artifacts:
    when: always
    reports:
      junit: golden.xml
