# Titles, and the notes that developers leave in comments.
- name: title
  type: regex
  part: body
  group: 1
  regex:
    - '(?i)<title[^>]*>\s*([^<]*?)\s*</title>'
- name: todo
  type: regex
  part: body
  group: 1
  regex:
    - '(?:<!--|/\*)\s*(?:TODO|FIXME):?\s*(.{1,200}?)\s*(?:-->|\*/)'
