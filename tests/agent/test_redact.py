import base64
import re

import pytest

from revgraph.agent.redact import MARK, keep_secret, quoted, redact, secret_pattern

# Built from parts, so that no scanner takes this file for a leak.
RANDOM = "a1B2c3D4e5" * 10
HEADER, FOOTER = (f"-----{end} RSA PRIVATE " + "KEY-----" for end in ("BEGIN", "END"))


@pytest.mark.parametrize(
    "secret",
    [
        "ghp_" + RANDOM[:36],
        "github_pat_" + RANDOM[:82],
        "glpat-" + RANDOM[:20],
        "AKIA" + RANDOM[:16].upper(),
        "AIza" + RANDOM[:35],
        "xoxb-" + "1234567890-" + RANDOM[:24],
        "sk-ant-api03-" + RANDOM,
        "sk-proj-" + RANDOM,
        "sk_live_" + RANDOM[:24],
        "npm_" + RANDOM[:36],
        f"ghs_12345_eyJ{RANDOM[:20]}.eyJ{RANDOM[:30]}.{RANDOM[:43]}",
        base64.b64encode(f"{HEADER}\n{RANDOM}".encode()).decode(),
        base64.b64encode(f"{HEADER.replace('RSA ', '')}\n{RANDOM}".encode()).decode(),
        f"eyJ{RANDOM[:20]}.eyJ{RANDOM[:30]}.{RANDOM[:43]}",
    ],
)
def test_a_known_token_is_replaced_and_nothing_around_it(secret):
    assert redact(f'key = "{secret}"  # prod') == f'key = "{MARK}"  # prod'
    assert re.search(secret_pattern(), secret)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:{}@db.example.com/shop", "hunter2"),
        ("redis://:{}@cache:6379", "p@ss:w0rd"),
        ("aws_secret_access_key = {}", RANDOM[:40]),
        ('{{"Authorization": "Bearer {}"}}', RANDOM[:30]),
    ],
)
def test_a_secret_is_known_by_what_stands_before_it(text, secret):
    assert redact(text.format(secret)) == text.format(MARK)
    assert re.search(secret_pattern(), text.format(secret))


@pytest.mark.parametrize(
    "code",
    [
        "password = request.form['password']",
        'token = os.environ["GITHUB_TOKEN"]',
        'url = f"https://{user}:{password}@{host}/"',
        'dsn := fmt.Sprintf("postgres://%s:%s@%s", u, p, h)',
        "https://x:${TOKEN}@example.com and https://x:$TOKEN@example.com",
        "http://localhost:8080/users/@me and http://localhost:8080?to=a@example.com",
        "http://user:pass@example.com and mongodb://name:PASSWORD@host",
        "ssh://git@example.com:22/acme/shop",
        'headers = {"Authorization": "Bearer " + self.access_token_for_this_request}',
        'class="sk-fading-circle-with-a-rather-long-class-name-2"',
        "digest = 'e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855'",
        f'if pem.startswith("{HEADER}"):\n    return loadRsaPrivateKeyFromText(pem)\nx = 1',
        f'START = "{HEADER}"\nPKCS8EncodedKeySpec spec = read();\nEND = "{FOOTER}"',
    ],
)
def test_ordinary_code_is_left_alone(code):
    assert redact(code) == code


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", '\\n" +\n    "', "\n    "])
def test_a_private_key_goes_and_its_lines_stay(joint):
    text = joint.join([HEADER, RANDOM[:64], RANDOM[3:67], "Zq9w==", FOOTER]) + "\nafter = 1\n"
    redacted = redact(text)
    assert "B2c3" not in redacted
    assert "Zq9w" not in redacted
    assert redacted.count("\n") == text.count("\n")
    assert redacted.endswith(f"{FOOTER}\nafter = 1\n")


def test_our_own_keys_go_whatever_their_shape(monkeypatch):
    monkeypatch.setenv("GITEA_TOKEN", "0123456789abcdef0123")
    monkeypatch.setenv("OPENAI_API_KEY", "ollama")
    keep_secret("a key from the config")
    keep_secret("a key from the")
    text = "ollama 0123456789abcdef0123 a key from the config"
    assert redact(text) == f"ollama {MARK} {MARK}"


def test_a_quotation_is_not_cut_in_the_middle_of_a_token():
    assert quoted(f"bad\nkey ghp_{RANDOM[:36]} given", 20) == f"bad key {MARK} …"
