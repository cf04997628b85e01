# Cloud storage that a site refers to. Use: -a field_config=field-configs/cloud.yaml
- name: s3_bucket
  type: regex
  group: 1
  regex:
    - '([a-z0-9][a-z0-9.-]{2,62})\.s3[.-](?:[a-z0-9-]+\.)*amazonaws\.com'
    - '//s3[.-](?:[a-z0-9-]+\.)*amazonaws\.com/([a-z0-9][a-z0-9.-]{2,62})'
    - 's3://([a-z0-9][a-z0-9.-]{2,62})'
- name: gcs_bucket
  type: regex
  group: 1
  regex:
    - '//storage\.googleapis\.com/([a-z0-9][a-z0-9._-]{2,62})'
- name: azure_storage_account
  type: regex
  group: 1
  regex:
    - '([a-z0-9]{3,24})\.blob\.core\.windows\.net'
