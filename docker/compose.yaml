# Written by `ampsim compose --coordinators 3 --amps 4`. Run it with docker/cluster; see docs/docker.md.

x-settings: &settings
  AMPSIM_COORDINATORS: "3"
  AMPSIM_AMPS: "4"
  AMPSIM_SECRET_FILE: /run/secrets/ampsim
  AMPSIM_LISTEN: ":1025"
  AMPSIM_HTTP: ":9100"
  # These come from the shell that brings the cluster up, if it sets them.
  AMPSIM_AMP_SPEED:
  AMPSIM_CENTURY_BREAK:
  AMPSIM_DEFAULT_CHARSET:
  AMPSIM_DEFAULT_FALLBACK:
  AMPSIM_DISK_RESERVE:
  AMPSIM_FAILURE_TIMEOUT:
  AMPSIM_LOAD_SLOTS:
  AMPSIM_LOG_FORMAT:
  AMPSIM_STRICT:

x-node: &node
  image: ${CLUSTER_IMAGE:-ampsim}
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  secrets: [ampsim]
  # A stopped node's name is unknown to Docker. Have that fail at once, and not go to the host's resolver.
  dns: 127.0.0.1
  logging: {driver: json-file, options: {max-size: 10m, max-file: "3"}}

x-coordinator: &coordinator
  <<: *node
  environment:
    <<: *settings
    AMPSIM_JOIN: pe0:1025,pe1:1025,pe2:1025,amp0:1025,amp1:1025,amp2:1025,amp3:1025

x-amp: &amp
  <<: *node
  environment:
    <<: *settings
    AMPSIM_JOIN: pe0:1025,pe1:1025,pe2:1025

services:
  pe0:
    <<: *coordinator
    hostname: pe0
    command: coordinator --name pe0 --advertise pe0:1025
    volumes: ["pe0:/var/lib/ampsim"]
    ports: ["127.0.0.1:${PE0_PORT:-1025}:1025"]
  pe1:
    <<: *coordinator
    hostname: pe1
    command: coordinator --name pe1 --advertise pe1:1025
    volumes: ["pe1:/var/lib/ampsim"]
    ports: ["127.0.0.1:${PE1_PORT:-1026}:1025"]
  pe2:
    <<: *coordinator
    hostname: pe2
    command: coordinator --name pe2 --advertise pe2:1025
    volumes: ["pe2:/var/lib/ampsim"]
    ports: ["127.0.0.1:${PE2_PORT:-1027}:1025"]
  amp0:
    <<: *amp
    hostname: amp0
    command: amp --name amp0 --advertise amp0:1025
    volumes: ["amp0:/var/lib/ampsim"]
  amp1:
    <<: *amp
    hostname: amp1
    command: amp --name amp1 --advertise amp1:1025
    volumes: ["amp1:/var/lib/ampsim"]
  amp2:
    <<: *amp
    hostname: amp2
    command: amp --name amp2 --advertise amp2:1025
    volumes: ["amp2:/var/lib/ampsim"]
  amp3:
    <<: *amp
    hostname: amp3
    command: amp --name amp3 --advertise amp3:1025
    volumes: ["amp3:/var/lib/ampsim"]

volumes:
  pe0:
  pe1:
  pe2:
  amp0:
  amp1:
  amp2:
  amp3:

secrets:
  ampsim:
    file: ${CLUSTER_SECRET:-./.secrets/ampsim}
