# HIT_GIT_URL is a CI variable: where to clone hit from.
test:
  image: debian:12
  variables:
    XDG_CACHE_HOME: $CI_PROJECT_DIR/.cache
  cache:
    paths: [.cache/hit]
  script:
    - apt-get update && apt-get install -y git
    - git clone --depth 1 "$HIT_GIT_URL" /opt/hit
    - sh /opt/hit/scripts/packages.sh install cpu
    - PATH=/opt/hit/bin:$PATH ./ci.sh
  artifacts:
    when: always
    paths: [build/report.html]
    reports:
      junit: build/junit.xml
