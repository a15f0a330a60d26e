# Snakemake applies this profile by itself, over any other. It holds what every run needs.
cores: all
scheduler: shootout
keep-going: true
# Records are renamed into place whole, and hold a hash of what they were made from. So there are no
# incomplete files, and Snakemake's own metadata would only be a second, weaker record.
ignore-incomplete: true
drop-metadata: true
rerun-triggers: [mtime]
# The workflow locks the results folder itself, with a lock that needs no --unlock after a crash.
nolock: true
