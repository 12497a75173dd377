"""Keys are made up as the tests run, so that nothing in the repository has the shape of one."""

import random
import string
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nosayso.kernel.redact import redact
from nosayso.kernel.secrets import Secret, find, is_secret_name, is_secret_path

MIXED, HEX, UPPER = string.ascii_letters + string.digits, "0123456789abcdef", string.ascii_uppercase + "234567"
ARMOUR = "-----{} RSA PRIVATE " + "KEY-----"
SHAPED = [
    ("GitHub token", "ghp_{}", 36, MIXED),
    ("GitHub token", "GH_TOKEN=github_pat_{}", 82, MIXED),
    ("GitLab token", "glpat-{}", 20, MIXED),
    ("Slack token", "xoxb-1029384756-{}", 24, MIXED),
    ("registry token", "//registry/:_authToken=npm_{}", 36, MIXED),
    ("API key", 'client(api_key="sk-ant-api03-{}")', 93, MIXED),
    ("Stripe key", "sk_live_{}", 24, MIXED),
    ("AWS key", "AKIA{}", 16, UPPER),
    ("Google key", "AIza{}", 35, MIXED),
    ("private key", f"{ARMOUR.format('BEGIN')}\n{{}}\n{ARMOUR.format('END')}", 64, MIXED),
    ("private key", f'"private_key": "{ARMOUR.format("BEGIN")}\\n{{}}\\n"', 64, MIXED),
    ("password in a URL", "postgres://admin:{}@db.acme.io:5432/shop", 16, MIXED),
    ("bearer token", "curl -H 'Authorization: Bearer {}'", 40, MIXED),
    ("secret value", "aws_secret_access_key = {}", 40, MIXED + "/+"),
    ("secret value", 'const apiKey: string = "{}";', 32, HEX),
    ("secret value", 'clientSecret := "{}"', 32, MIXED),
    ("secret value", "'db_password' => '{}',", 24, MIXED),
    ("secret value", 'os.environ["SERVICE_TOKEN"] = "{}"', 40, HEX),
    ("secret value", "SECRET_KEY_BASE   = {}", 64, HEX),
]


def scrambled(length, alphabet=MIXED, number=0):
    return "".join(random.Random(number).choices(alphabet, k=length))


@pytest.mark.parametrize(("kind", "template", "length", "alphabet"), SHAPED)
def test_real_looking_keys_are_found_on_their_line_and_masked(kind, template, length, alphabet):
    keys = [scrambled(length, alphabet, number) for number in range(100)]
    found = [find("İ first\r\n\n" + template.format(key)) for key in keys]
    assert found.count([Secret(kind, 3)]) >= 97  # Chance makes a few keys look like words.
    assert not any(key in redact(template.format(key)) for key in keys)


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "X" * 36,
        "ghp_" + (string.digits + string.ascii_lowercase),
        "AKIA" + "IOSFODNN7EXAMPLE",
        "API_KEY=sk-" + "your-key-here-goes-in-this-place",
        "class='sk-" + "fading-circle-with-a-long-name'",
        "sk_test_" + scrambled(24),
        f"{ARMOUR.format('BEGIN')}\n...\n{ARMOUR.format('END')}",
        f'if line == "{ARMOUR.format("BEGIN")}":',
        f'"integrity": "sha512-{scrambled(86)}=="',
        f'commit = "{scrambled(40, HEX)}"',
        f'cache_key = "{scrambled(32, HEX)}"',
        f'public_key = "{scrambled(44)}"',
        f'password_hash = "{scrambled(44)}"',
        f'password = "$2b$12${scrambled(53)}"',
        'token = os.environ["OAUTH2_V1_TOKEN"]',
        "api_key: ${{ secrets.S3_API_KEY_V2 }}",
        "secret = base64.b64decode(s3_v2_key)",
        "password = 'correctHorseBatteryStaple'",
        'password = "test-password-123"',
        "postgres://postgres:postgres@db.acme.io/shop",
        f"postgres://app:{scrambled(16)}@localhost/shop",
        f"redis://:{scrambled(16)}@cache:6379",
        "https://user:${PASSWORD}@git.acme.io",
        "https://acme.io:8080/@scope/name",
    ],
)
def test_look_alikes_are_not_secrets(text):
    assert find(text) == []


def test_a_key_is_found_at_the_end_of_a_large_text_and_of_a_long_line():
    key = "ghp_" + scrambled(36)
    assert find("key = value\n" * 800_000 + key) == [Secret("GitHub token", 800_001)]
    assert find("token=a;" * 5000 + f"token='{scrambled(32)}';" + "a" * 5000) == [Secret("secret value", 1)]


@given(
    st.lists(st.sampled_from(["key", "=", "'", "://", "@", ":", "\n", "bearer ", "\ud800", scrambled(20)])).map("".join)
)
def test_whatever_is_found_is_also_masked(text):
    assert not find(text) or redact(text) != text


SECRET_PATHS = r"""
.env app/.env.production prod.env .ENV .env.bak id_ed25519 ~/.ssh/deploy C:\Users\me\.aws\credentials certs/tls.key
privkey.pem ~/.kube/config ~/.netrc ~/.npmrc ~/.git-credentials ~/.config/gh/hosts.yml ~/.codex/auth.json
~/.claude/.credentials.json /proc/self/environ /proc/1/task/1/environ terraform.tfstate
"""
OTHER_PATHS = """
.env.example .env.local.sample example.env .venv env.py .env.d.ts ~/.ssh/id_rsa.pub ~/.ssh/config ~/.ssh/known_hosts
cert.pem public.key src/secrets.py ~/.aws/config auth.json /proc/1/status .env/lib/site.cfg docs/id_rsa.md
"""


def test_secret_files_are_known_by_name():
    assert [path for path in SECRET_PATHS.split() if not is_secret_path(path)] == []
    assert [path for path in OTHER_PATHS.split() if is_secret_path(path)] == []


def test_secret_variables_are_known_by_name():
    secret = "GH_TOKEN AWS_SECRET_ACCESS_KEY STRIPE_KEY apiKey PGPASSWORD DB_PASS MYSQL_PWD DATABASE_URL client-secret"
    others = (
        "PWD PATH key sort_key MAX_TOKENS TOKEN_FILE SSH_AUTH_SOCK PUBLIC_KEY API_URL KEYBOARD TOKENIZERS_PARALLELISM"
    )
    assert [name for name in secret.split() if not is_secret_name(name)] == []
    assert [name for name in others.split() if is_secret_name(name)] == []


def test_thousands_of_near_misses_hide_no_secret():
    assert [one.line for one in find("token=aB3dE5fG7hxxxx9\n" * 6000 + f"token={scrambled(32)}")] == [6001]


def test_ordinary_text_does_not_import_re():
    code = (
        f"import sys; sys.path += {sys.path!r}; from nosayso.kernel import redact, secrets\n"
        "secrets.find('@cache\\ndef token(key=None): return task-list'); redact.redact('git log -- keys me@acme.io')\n"
        "print('re' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-I", "-S", "-c", code], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize(
    "command",
    [
        "aws configure set aws_secret_access_key {}",
        "npm config set //registry.example.com/:_authToken {}",
        "docker login -u me -p {}",
        "echo {} | docker login --password-stdin",
        "redis-cli -h db -a {} ping",
        'curl -H "Cookie: session={}" localhost',
    ],
)
def test_a_secret_that_only_its_place_in_a_command_gives_away_is_masked(command):
    assert redact(command.format("Zx9vQ2mLp8Rt4w")).count("Zx9v") == 0


def test_a_message_about_a_secret_is_not_masked():
    plain = "1Password: agent refused\n1Password: failed\ntoken: Expired.\nThe password is required"
    assert redact(f"{plain}\npassword: failed!9\nDB1Password=none4u") == (
        f"{plain}\npassword: [redacted]\nDB1Password=[redacted]"
    )
