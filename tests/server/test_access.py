import re
from datetime import UTC, datetime, timedelta

import grpc
import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from croupier_client import Client, NoAnswerError, Table, Tls
from tests.support.round_log import records_in
from tests.support.server import ROOT, croupier, running_server
from tests.support.traffic import code_of, doors_of, grpc_health, round_of, streamed

ORIGIN = "https://game.example"
KEY = {"authorization": "Bearer secret-new"}


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    keys = tmp_path_factory.mktemp("keys") / "keys.txt"
    keys.write_bytes("# Rotated monthly\r\nsecret-in-file \r\n\r\n".encode("utf-8-sig"))
    env = {"CROUPIER_API_KEYS": "secret-old, secret-new", "CROUPIER_CORS_ORIGINS": f"{ORIGIN}:443/"}
    with (
        running_server("--api-keys-file", keys, "--log-level=debug", env=env) as server,
        doors_of(server) as doors,
    ):
        yield doors
        assert "secret" not in server.log
        assert "stake" not in server.log


def outcomes(doors, authorization):
    """Whether each protected route and method lets the caller in."""
    headers = {} if authorization is None else {"authorization": authorization}
    http, stub, metadata = doors.rest.http, doors.grpc.stub, tuple(headers.items())
    statuses = [
        http.post("/v1/settle", json=round_of(), headers=headers).status_code,
        *(
            http.get(path, headers=headers).status_code
            for path in ("/v1/catalog", "/v1/tables/american", "/v1/tables/american/layout.svg")
        ),
    ]
    codes = [
        code_of(lambda: stub.SettleSpin(streamed(round_of()).round, metadata=metadata)),
        code_of(lambda: list(stub.SettleStream(iter([streamed(round_of())]), metadata=metadata))),
    ]
    return set(statuses), set(codes)


@pytest.mark.parametrize("authorization", ["Bearer secret-old", "bearer secret-new", "Bearer secret-in-file"])
def test_any_listed_key_opens_both_doors(locked, authorization):
    assert outcomes(locked, authorization) == ({200}, {grpc.StatusCode.OK})


@pytest.mark.parametrize("authorization", [None, "Bearer", "Bearer secret", "Basic secret-old", "secret-old"])
def test_anything_else_is_turned_away(locked, authorization):
    assert outcomes(locked, authorization) == ({401}, {grpc.StatusCode.UNAUTHENTICATED})


def test_health_metrics_and_pages_need_no_key(locked):
    paths = ["/healthz", "/readyz", "/metrics", "/", "/docs", "/openapi.json"]
    assert {locked.rest.http.get(path).status_code for path in paths} == {200}
    assert grpc_health(locked.grpc.channel) == "SERVING"


def test_only_listed_origins_pass_cors(locked, http):
    def allowed(client, origin):
        asks = {"access-control-request-method": "POST", "access-control-request-headers": "authorization"}
        preflight = client.options("/v1/settle", headers={"origin": origin, **asks})
        call = client.post("/v1/settle", headers={"origin": origin})
        return [response.headers.get("access-control-allow-origin") for response in (preflight, call)]

    assert allowed(locked.rest.http, ORIGIN) == [ORIGIN, ORIGIN]
    assert allowed(locked.rest.http, "https://other.example") == [None, None]
    assert allowed(http, ORIGIN) == [None, None]


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
@pytest.mark.parametrize("env", [{}, {"CROUPIER_API_KEYS": "", "CROUPIER_ALLOW_ANONYMOUS": "false"}])
def test_a_server_that_anybody_could_call_does_not_start(host, env):
    run = croupier("serve", "--http-port=0", "--grpc-port=0", f"--host={host}", env=env)

    (line,) = run.stderr.splitlines()
    assert run.returncode == 1
    assert "CROUPIER_API_KEYS" in line
    assert "--allow-anonymous" in line


def test_a_certificate_of_the_server_alone_does_not_keep_anybody_out(pems):
    flags = "--host=0.0.0.0", "--tls-cert", pems.cert, "--tls-key", pems.key
    assert "--allow-anonymous" in croupier("serve", "--http-port=0", "--grpc-port=0", *flags).stderr
    with running_server(*flags, "--tls-client-ca", pems.ca) as server:
        assert "no API keys" not in server.log


@pytest.mark.parametrize(
    ("variable", "warns"), [("CROUPIER_API_KEYS", False), ("CROUPIER_ALLOW_ANONYMOUS", True)]
)
def test_a_key_or_a_choice_lets_it_listen_beyond_loopback(variable, warns):
    with running_server("--host=0.0.0.0", env={variable: "true"}) as server:
        assert ("no API keys" in server.log) == warns


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    rounds = tmp_path_factory.mktemp("rounds")
    with running_server("--cors-origins", ORIGIN, "--round-log", rounds) as server, doors_of(server) as doors:
        yield doors.rest.http, rounds


@pytest.mark.parametrize(
    ("site", "origin", "status"),
    [
        (None, None, 200),
        ("same-origin", "https://behind.a.proxy", 200),
        ("none", None, 200),
        (None, "http://croupier.test:8080", 200),
        ("cross-site", ORIGIN, 200),
        (None, ORIGIN, 200),
        ("cross-site", "https://other.example", 403),
        ("cross-site", None, 403),
        ("same-site", "http://croupier.test:8080", 403),
        (None, "http://croupier.test:9090", 403),
        (None, "null", 403),
    ],
)
def test_a_server_with_no_keys_takes_no_post_from_another_sites_page(keyless, site, origin, status):
    http, rounds = keyless
    headers = {"host": "croupier.test:8080", "sec-fetch-site": site, "origin": origin}
    before = len(records_in(rounds))

    response = http.post("/v1/settle", json=round_of(), headers={k: v for k, v in headers.items() if v})

    assert (response.status_code, len(records_in(rounds)) - before) == (status, status == 200)


def test_a_page_that_has_a_key_may_post_from_anywhere(locked):
    headers = {"sec-fetch-site": "cross-site", "origin": "https://other.example"} | KEY
    assert locked.rest.http.post("/v1/settle", json=round_of(), headers=headers).status_code == 200


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer wrong"}])
def test_metrics_show_the_amounts_only_for_a_key(locked, headers):
    def series(headers):
        return set(
            re.findall(r"^(\w+){", locked.rest.http.get("/metrics", headers=headers).text, re.MULTILINE)
        )

    amounts = {f"croupier_{name}_total" for name in ("stake", "payout", "free_stake", "free_payout")}
    assert series(KEY) - series(headers) == amounts


@pytest.mark.parametrize(
    "arguments",
    [
        ["serve", "--api-keys", "one,", "hush"],
        ["serve", "--api-keys", "one,", "--hush-4f1c9e07b2"],
        ["serve", "--api-keys hush"],
        ["serve --api-keys hush"],
        ["--api-keys hush", "serve"],
        ["serve", "--api-keys-file", "hush"],
        ["serve", "--tls-key", "BEGIN PRIVATE KEY hush"],
        ["draw", "european", "--server-seed=", "hush"],
        ["load", "http://127.0.0.1:1", "--api-key=", "hush"],
        ["audit", ROOT / "tests/books", "--seeds", "hush"],
    ],
)
def test_a_secret_in_the_wrong_place_is_not_repeated(arguments):
    run = croupier(*arguments)
    assert run.returncode == 2
    assert "hush" not in run.stdout + run.stderr


def test_a_password_in_an_origin_is_not_repeated():
    run = croupier("serve", "--cors-origins", "https://ann:hush@game.example")
    assert (run.returncode, "not an origin" in run.stderr, "hush" in run.stderr) == (1, True, False)


def reaches(url, tls=None):
    with Client(url, tls=tls, retries=0) as client:
        try:
            return client.describe_table(Table("american")).rule_set == "american"
        except NoAnswerError:
            return False


def test_tls_on_both_doors_with_no_way_round(pems):
    flags = ["--tls-cert", pems.cert, "--tls-key", pems.key]
    with running_server(*flags) as server:
        for url in (server.http_url, server.grpc_url):
            assert reaches(url, Tls(ca=pems.ca))
            assert not reaches(url)
            assert not reaches(url.replace("s://", "://"))
        assert croupier("healthcheck", f"--http-port={server.http_port}", *flags).returncode == 0


def test_mutual_tls_on_both_doors(pems):
    flags = ["--tls-cert", pems.cert, "--tls-key", pems.key]
    with running_server(*flags, "--tls-client-ca", pems.ca, "--workers=2") as server:
        for url in (server.http_url, server.grpc_url):
            assert reaches(url, Tls(ca=pems.ca, cert=pems.client_cert, key=pems.client_key))
            assert not reaches(url, Tls(ca=pems.ca))
            assert not reaches(url, Tls(ca=pems.ca, cert=pems.stranger))
        probe = ["healthcheck", f"--http-port={server.http_port}", *flags]
        assert croupier(*probe).returncode == 0
        for arguments, words in [
            ([*probe, "--healthcheck-cert", pems.stranger], f"refused the certificate in {pems.stranger}"),
            ([*probe, "--healthcheck-cert", pems.client_cert], "unencrypted key from the same file"),
            (probe[:2], "If it serves TLS"),
        ]:
            run = croupier(*arguments)
            assert (run.returncode, words in run.stderr) == (1, True), run.stderr


def test_a_key_that_grpc_cannot_use_stops_start_up(tmp_path):
    key, name, now = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=test"), datetime.now(UTC)
    cert = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1)).sign(key, None)
    pem = tmp_path / "pair.pem"
    pem.write_bytes(
        cert.public_bytes(Encoding.PEM) + key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    )

    run = croupier("serve", "--http-port=0", "--grpc-port=0", "--tls-cert", pem, "--tls-key", pem)

    assert (run.returncode, run.stderr) == (
        1,
        f"croupier: gRPC cannot serve TLS with {pem}. Use an RSA or ECDSA key.\n",
    )
