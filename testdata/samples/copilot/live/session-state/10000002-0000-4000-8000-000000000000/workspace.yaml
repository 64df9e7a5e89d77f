id: 10000002-0000-4000-8000-000000000000
cwd: /tmp/shop
git_root: /tmp/shop
branch: main
client_name: github/cli
name: |-
  DO:deny: a 'long' name # with
  two lines and some more words that go on and on and on and on and on and on and on and on and on and on
user_named: false
summary_count: 0
fork_count: 0
created_at: 2026-12-31T00:40:06.862Z
updated_at: 2026-12-31T00:40:06.977Z
