# A short, light crawl of a site's important pages and all of its scripts.
max_path_depth: 3
max_crawl_depth: 15
max_workers: 2
max_time: 60
breadth_first_search: true
valid_external_domains: [github.com]
subdomain_probes: [dev, staging, admin, test, internal]
allowed_file_extensions:
  [html, htm, txt, js, xml, php, json, env, yaml, yml, ini, cfg, toml, config, log, rb,
   htaccess, gitignore, git]
