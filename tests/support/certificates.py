from types import SimpleNamespace

import trustme


def issue_certificates(directory):
    """The paths of an authority, a server's pair, a client's pair, and a stranger's pair in one file."""
    authority = trustme.CA()
    server, client = authority.issue_cert("127.0.0.1"), authority.issue_cert("client.test")
    blobs = {
        "ca": authority.cert_pem,
        "cert": server.cert_chain_pems[0],
        "key": server.private_key_pem,
        "client_cert": client.cert_chain_pems[0],
        "client_key": client.private_key_pem,
        "stranger": trustme.CA().issue_cert("client.test").private_key_and_cert_chain_pem,
    }
    for name, blob in blobs.items():
        blob.write_to_path(directory / f"{name}.pem")
    return SimpleNamespace(**{name: directory / f"{name}.pem" for name in blobs})
