package redact_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sess/jsonl"
	"sess/tree/internal/treetest"
	"sess/tree/redact"
)

// saying is a session whose one prompt is a text.
func saying(text string) string {
	return treetest.Lines(treetest.PiHeader,
		treetest.PiEntry("message", "a", "", `"message":{"role":"user","content":`+jsonl.Encode(text).Raw()+`}`))
}

func survey(t testing.TB, r *redact.Redactor, stored string) *redact.Survey {
	v, err := r.Survey(treetest.Load(t, stored), true)
	treetest.Must(t, err)
	return v
}

const keyLines = "{b64}\n{b64}\n{b20}=="

func armoured(label, body string) string {
	return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----"
}

// In these, « and » mark what must be masked.
var credentials = []string{
	// Shells and .env files, whatever punctuation the value holds.
	"DB_PASSWORD=«correct-horse»", "DB_PASSWORD=«madeupAbc1.defgh2»", "export API_TOKEN=«madeupAbcdefgh1.ijklmnop2»",
	"PGPASSWORD=«x!{a12}(<;z» psql", `DB_PASS='«q"{a12}#»'`, `SECRET_KEY_BASE="«{h64}»"`,
	"REDIS_PASSWORD=«p(4{a12})»;", "A_TOKEN=«{a24}»&&make", "${TOKEN:-«{a24}»}", "\x1b[32mMY_TOKEN=«{a24}»\x1b[0m",
	"ENV API_KEY «{a32}»", "docker login --password «{a16}» -u me", "run --api-key=«{h32}»", "//registry/:_authToken=«{uuid}»",
	"aws_secret_access_key = «{a20}/{a19}»", `$env:API_TOKEN = "«{a24}»"`,
	// YAML, INI, JSON, XML and programs.
	"GITLAB_TOKEN: «{l28}»", "db:\n  password: «hunter2{d4}»\n  host: db", "client_secret: '«{u32}»'", "x-api-key: «{h32}»",
	`{"password": "«Tr0ub4dor&3»"} and so on`, `out: {\"apiKey\":\"«{a32}»\"}`, "<password>«{a14}»</password>",
	"- name: DB_PASSWORD\n  value: «{a16}»", `os.Setenv("API_TOKEN", "«{a24}»")`, `const apiKey: string = "«{a32}»";`,
	`'secret' => '«{a32}»',`, `token := "«{a32}»"`, "CREATE USER app PASSWORD '«{a16}»';", "**Password:** `«{a16}»`",
	`password = """«{a16}»"""`, `secret = b'«{a32}»'`, "DB_PASSWORD=$'«{a16}»'", "password: '«{a8}''{a8}»'", "password: «x7(Kq;{a12}[z»",
	"const API_KEY =\n  \"«{a32}»\";", "password: |\n  «{a24}»", "db.yml:12:  password: «Summer2024!»", "echo A_TOKEN=«{a24}»>>.env",
	`apiKey: process.env.KEY || "«{a32}»",`, `os.environ.get("DB_PASSWORD", "«{a16}»")`, `#define API_KEY "«{a32}»"`,
	`<add key="ApiKey" value="«{a32}»" />`, "aws configure set aws_secret_access_key «{a40}»", "DB_PASSWORD=«{a8}&&Q7{a8}»",
	// URLs, connection strings, commands and headers.
	"postgres://app:«p@{a12}»@db/shop", "redis://:«{a16}»@cache:6379", `https:\/\/me:«{a16}»@git.internal\/x`,
	"https://api.internal/v1?access_token=«{a32}»&page=2", "Server=db;Password=«{a14}!»;Database=shop",
	"curl -u deploy:«{a18}» https://ci.internal", "curl -sS \\\n  --user 'deploy:«{a9};{a9}»' https://ci.internal",
	"mysql -uroot -p«{a14}» shop",
	"curl -u deploy:'«{a18}»' https://ci.internal", "https://«{h40}»@git.internal/a", "https://«{h40}»:x-oauth-basic@git.internal/a",
	"Authorization: Bearer «{a32}»", `-H "authorization: token «{h40}»"`, "Authorization: Basic «ZGVwbG95OnE3TG0yWnI5VGI0eA==»",
	// Private keys, whole and in part.
	"«" + armoured("PRIVATE KEY", keyLines) + "»", "«" + armoured("RSA PRIVATE KEY", "Proc-Type: 4,ENCRYPTED\n\n"+keyLines) + "»",
	"«" + armoured("PGP PRIVATE KEY BLOCK", keyLines) + "»", `"«` + strings.ReplaceAll(armoured("PRIVATE KEY", keyLines), "\n", `\n`) + `»\n"`,
	"«---- BEGIN SSH2 ENCRYPTED PRIVATE" + " KEY ----\n" + keyLines + "\n---- END SSH2 ENCRYPTED PRIVATE KEY ----»",
	"  1→«-----BEGIN EC PRIVATE" + " KEY-----\n  2→{b64}»\n--\nand no end", "«Private-Lines: 2\n{b64}\n{b64}»",
}

var guesses = []string{
	"DB_PASSWORD=«postgres»", "password: «hunter2»", `password = "«password123»"`, "JWT_SECRET=«supersecretvalue»",
	`key = "«{a32}»"`, "TEST_TOKEN=«test_{a24}»", "postgres://app:«app1»@db", "SMTP_PASSWORD=\"«plum tree wire»\"",
	"«sk_live_{h16}»", "DB_PASSWORD=«new-york-giants»", "API_KEY_SHOP=«{a32}»", "DB_PASSWORD='«$Tr0ng9x7Kq2»'",
	"SECRET_KEY = '«django-insecure-q7m%s2z9$(t4x#8k{l32}»'",
}

var harmless = []string{
	// References.
	"API_KEY=$API_KEY", `TOKEN="${GITHUB_TOKEN}"`, "postgres://user:${PASSWORD}@db", "password: {{ .Values.password }}",
	"set TOKEN=%MY_TOKEN%",
	"TOKEN=$(cat token.txt)", "token: ${{ secrets.DEPLOY_TOKEN }}", "password: !vault", "API_KEY=op://shop/stripe/key", "PASSWORD= make",
	"private_key = /etc/ssl/shop.pem", `fmt.Sprintf("password=%s", p)`, "curl -u $USER:$TOKEN https://ci.internal", "mysql -p shop",
	"PASSWORD=`cat /run/pw1`", "PASSWORD=$E2E_S3_DB1_PW", "token: ${{secrets.e2eS3K8sKey}}", "TOKEN=https://x.io/a1B2c3D4e5",
	// Placeholders and samples.
	"TOKEN=xxxxxxxxxxxx", "API_KEY=your-api-key-here", "PASSWORD=<your password>", "ADMIN_TOKEN=replace-me", "PASSWORD=changeme", "KEY=sk-...",
	`var ShopAPIKey = "shop_development_key"`, `secret = "REDACTED"`, "password: ********", "postgres://user:password@localhost/db",
	"ghp_" + strings.Repeat("x", 36), "AKIA" + "IOSFODNN7EXAMPLE", "sk-ant-api03-your-key-goes-right-here", "OPENAI_API_KEY=sk-正しいキー",
	"Authorization: Basic dXNlcjpwYXNz", "Authorization: Bearer <token>", armoured("PRIVATE KEY", "..."), "STRIPE_KEY=pk_live_{a24}",
	// Code.
	"TOKEN=process.env.TOKEN", "token = os.environ['TOKEN']", "password: string;", "apiKey: config.apiKey2,", "secret := loadSecret(ctx)",
	"connect(password=password, token=token2)", "apiKey: process.env.OPENAI_API_KEY", "a.hasToken=!0,b.password=null,c=1",
	`const ENV_SECRET = "AWS_SECRET_ACCESS_KEY"`,
	`if password == other2`, `"passwordLabel": "Enter your password"`, `password: "Must be at least 8 characters"`,
	`token := headers.get("token", "unknown")`, "token:\n  \"description\": 1", `password = input || "none"`,
	`#define SN_revPassphrase "id-it-revPassphrase"`,
	// Other things with such names.
	"API_KEY_ID={a24}", "TOKEN_SHA256={h64}", "token: sha256:{h64}", "https://{h32}@o1.ingest.sentry.io/2", "ssh://deploy@git.internal/a",
	`"input_tokens": 123456789`, "next_page_token={a32}", "cache_key: {a32}", "PUBLIC_KEY={a40}",
	"--- PASS: TestSomething2", "PWD=/home/me/shop",
	"author: {a24}", "Bearer authentication_scheme", "http://localhost:8080/a@b", "task-management-system-for-teams", "risk_live_analysis",
	armoured("CERTIFICATE", keyLines), "sk-learn-compatible-estimators", "the key to the token is a secret password",
}

func TestWhatIsACredential(t *testing.T) {
	r := redact.New()
	rng := rand.New(rand.NewPCG(1, 2))
	for _, group := range []struct {
		texts []string
		guess bool
	}{{credentials, false}, {guesses, true}} {
		for _, template := range group.texts {
			before, rest, _ := strings.Cut(fill(rng, template), "«")
			secret, after, _ := strings.Cut(rest, "»")
			leaks := survey(t, r, saying(before+secret+after)).Leaks
			if len(leaks) != 1 || leaks[0].Guess != group.guess {
				t.Errorf("%q gives %v", before+secret+after, leaks)
			} else if got := r.Text(before+secret+after, redact.Counts{}); got != before+"[REDACTED:"+leaks[0].Kind+"]"+after {
				t.Errorf("%q gives %q", before+secret+after, got)
			}
		}
	}
}

func TestWhatIsNone(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, template := range harmless {
		text := fill(rng, template)
		if got := redact.New().Text(text, redact.Counts{}); got != text {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestOneSecretIsOneLeakWhereverItRecurs(t *testing.T) {
	const password = "Qx7Lm2Zr9Tb4"
	v := survey(t, redact.New(), saying("first "+password+", then DB_PASSWORD="+password+" and postgres://app:"+password+"@db"))
	treetest.Equal(t, "leaks", len(v.Leaks), 1)
	treetest.Equal(t, "description", v.Leaks[0].Describe(), "assigned-secret DB_PASSWORD=****, 3 times")
	treetest.Equal(t, "alone", v.Redactor.Text(password, redact.Counts{}), "[REDACTED:assigned-secret]")
}

func TestAKeyIsOneLeakInAFileAndInItsDiffs(t *testing.T) {
	key := fill(rand.New(rand.NewPCG(1, 2)), armoured("PRIVATE KEY", keyLines))
	v := survey(t, redact.New(), saying(key+"\n+"+strings.ReplaceAll(key, "\n", "\n+")))
	treetest.Equal(t, "leaks", len(v.Leaks), 1)
	for _, line := range strings.Split(key, "\n")[1:4] { // as in a diff that is stored as a list of lines
		treetest.Equal(t, line, v.Redactor.Text("+"+line, redact.Counts{}), "+[REDACTED:private-key]")
	}
}

func TestNamesInPathsAndAddresses(t *testing.T) {
	r := redact.New()
	r.AnonymizePaths("/home/alex/shop", `C:\Users\Bo Lindqvist\shop`)
	r.AnonymizeEmails()
	for text, want := range map[string]string{
		"/home/kim/a /Users/kim. -I/home/kim":               "/home/user/a /Users/user. -I/home/user",
		`c:\users\annika\x and C:\Users\Bo Lindqvist\y`:     `c:\users\user\x and C:\Users\user\y`,
		`C:\\Users\\Jo van Dam\\x C:\Users\kim and D:\x`:    `C:\\Users\\user\\x C:\Users\user and D:\x`,
		"/mnt/c/users/kim/x file:///c%3A/Users/Bo%20Lind/x": "/mnt/c/users/user/x file:///c%3A/Users/user/x",
		"-home-alex-shop C--Users-Bo-Lindqvist-shop":        "-home-user-shop C--Users-user-shop",
		"/backup/home/alex/x %2Fhome%2Fkim%2Fx":             "/backup/home/user/x %2Fhome%2Fuser%2Fx",
		"/home/kim/trees/kim/x/kim.go and kim":              "/home/user/trees/user/x/kim.go and kim",
		"drwxr-xr-x@ 4 alex  alex 9 a\n-r--r--r-- 1 root":   "drwxr-xr-x@ 4 user  user 9 a\n-r--r--r-- 1 root",
		"src/home/index.ts /api/users/42 /home/$USER":       "src/home/index.ts /api/users/42 /home/$USER",
		"Kim <kim.r+x@corp.test>, +kim%40corp.test.":        "Kim <user@example.com>, +user%40example.com.",
		"git@corp.test:a/b lib@1.2.3 icon@2x.png @kim":      "git@corp.test:a/b lib@1.2.3 icon@2x.png @kim",
	} {
		treetest.Equal(t, text, r.Text(text, redact.Counts{}), want)
	}
}

// The rules that keep the gate quiet must not take a random value for words.
func TestRandomValuesAreMasked(t *testing.T) {
	const tries = 2000
	r := redact.New()
	rng := rand.New(rand.NewPCG(5, 6))
	for _, form := range []string{"DB_PASSWORD=%s", "API_TOKEN=%s", "  api_key: %s\n", `secret = "%s"`} {
		for _, blank := range []string{"{a16}", "{a32}", "{l16}", "{l32}", "{U20}", "{L24}", "{h16}", "{h40}", "{b44}", "{u22}"} {
			var missed []string
			for range tries {
				if text := fmt.Sprintf(form, fill(rng, blank)); r.Text(text, redact.Counts{}) == text {
					missed = append(missed, text)
				}
			}
			if len(missed) > tries/400 {
				t.Errorf("%d missed, such as %q", len(missed), missed[:3])
			}
		}
	}
}

// A password manager puts any punctuation anywhere, so its passwords often look like a template, a path or a call.
func TestGeneratedPasswordsAreMasked(t *testing.T) {
	const tries = 1000
	r := redact.New()
	rng := rand.New(rand.NewPCG(7, 8))
	for _, form := range []string{"DB_PASSWORD=%s", "DB_PASSWORD='%s'", "  password: %s\n", `secret = "%s"`, "curl -u 'me:%s'"} {
		for _, blank := range []string{"{p16}", "{p32}"} {
			var missed []string
			for range tries {
				if text := fmt.Sprintf(form, fill(rng, blank)); r.Text(text, redact.Counts{}) == text {
					missed = append(missed, text)
				}
			}
			allowed := tries / 50
			if strings.Contains(form, ": ") { // without quotes, one that ends in a comma is a line of a program
				allowed = tries / 20
			}
			if len(missed) > allowed {
				t.Errorf("%d missed, such as %q", len(missed), missed[:8])
			}
		}
	}
}

func TestTextUnderTheKeysOfAPictureIsSearched(t *testing.T) {
	r := redact.New()
	treetest.Must(t, r.AddPattern(`pin=\d+|ODlh`))
	call := func(data string) string { return `{"arguments":{"inlineData":{"data":"` + data + `"}}}` }
	for data, want := range map[string]string{"set pin=12": "set [REDACTED:pattern]", "R0lGODlh+/A=": "R0lGODlh+/A="} {
		record, err := jsonl.Parse(call(data))
		treetest.Must(t, err)
		treetest.Equal(t, "the record", r.Record(record, redact.Counts{}).Raw(), call(want))
	}
}
