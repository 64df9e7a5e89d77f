id: 10000004-0000-4000-8000-000000000000
cwd: /tmp/shop
git_root: /tmp/shop
branch: main
client_name: github/cli
name: Fresh name
user_named: true
summary_count: 1
fork_count: 0
created_at: 2026-12-31T00:40:10.038Z
updated_at: 2026-12-31T00:40:58.940Z
