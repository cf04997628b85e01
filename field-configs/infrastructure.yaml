# What a site lets slip about the machines behind it.
- name: private_ip
  type: regex
  regex:
    - '\b(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3}\b'
- name: server_software
  type: regex
  part: header
  group: 1
  regex:
    - '(?im)^(?:server|x-powered-by): (.+)$'
