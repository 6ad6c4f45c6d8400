"""The manifests on a real control plane. It has no node, so the pod's settings are run as a local process."""

import json
import secrets
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import pytest
import trustme

from croupier.cli.serve import serve

from .processes import DEPLOY, LOOPBACK, eventually, free_port, output_of, running
from .servers import KEYS, known_variables, serving, winning_round

_CONTROLLERS = "deployment,replicaset,serviceaccount,horizontalpodautoscaling,disruption"
_MANIFESTS = DEPLOY / "kubernetes"
_STRICTLY = "--validate=strict", "--warnings-as-errors"


@dataclass(frozen=True)
class Cluster:
    kubeconfig: Path

    def kubectl(self, *arguments: str | Path, stdin: str = "") -> str:
        flags = [f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.kubeconfig.with_name('cache')}"]
        return output_of("kubectl", *flags, "--namespace=croupier", *arguments, stdin=stdin)

    def get(self, *names: str) -> Any:
        return json.loads(self.kubectl("get", *names, "--output=json"))


@pytest.fixture(scope="module")
def cluster(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    directory = tmp_path_factory.mktemp("cluster")
    etcd_url, peer_url = (f"http://{LOOPBACK}:{free_port()}" for _ in range(2))
    api_port = free_port()
    cluster = _write_credentials(directory, api_port)
    identity = directory / "identity.pem"
    etcd = [
        f"--data-dir={directory / 'etcd'}",
        f"--listen-client-urls={etcd_url}",
        f"--advertise-client-urls={etcd_url}",
        f"--listen-peer-urls={peer_url}",
        f"--initial-advertise-peer-urls={peer_url}",
        f"--initial-cluster=default={peer_url}",
    ]
    api_server = [
        f"--etcd-servers={etcd_url}",
        f"--bind-address={LOOPBACK}",
        f"--advertise-address={LOOPBACK}",
        "--endpoint-reconciler-type=none",  # The default one refuses a loopback address.
        f"--secure-port={api_port}",
        f"--tls-cert-file={identity}",
        f"--tls-private-key-file={identity}",
        f"--token-auth-file={directory / 'tokens.csv'}",
        "--authorization-mode=RBAC",
        "--service-account-issuer=croupier-check",
        f"--service-account-key-file={identity}",
        f"--service-account-signing-key-file={identity}",
        "--service-cluster-ip-range=10.0.0.0/24",
    ]
    controller_manager = [
        f"--kubeconfig={cluster.kubeconfig}",
        f"--controllers={_CONTROLLERS}",
        "--leader-elect=false",
        "--secure-port=0",
    ]
    with ExitStack() as stack:
        stack.enter_context(running("etcd", *etcd))
        stack.enter_context(running("kube-apiserver", *api_server))
        eventually(lambda: cluster.kubectl("get", "--raw=/readyz"))
        stack.enter_context(running("kube-controller-manager", *controller_manager))
        cluster.kubectl("apply", *_STRICTLY, "-f", _MANIFESTS / "namespace.yaml")
        cluster.kubectl("apply", *_STRICTLY, "-f", _MANIFESTS / "claims")
        cluster.kubectl("apply", *_STRICTLY, "-k", _MANIFESTS)
        yield cluster


@pytest.fixture(scope="module")
def pod(cluster: Cluster) -> Any:
    return eventually(lambda: cluster.get("pods")["items"])[0]


def test_the_autoscaler_brings_up_two_pods_that_the_budget_covers(cluster: Cluster) -> None:
    eventually(lambda: cluster.get("poddisruptionbudget", "croupier")["status"]["expectedPods"] == 2)
    assert len(cluster.get("pods")["items"]) == 2


def test_the_restricted_level_that_admitted_the_pod_is_enforced(cluster: Cluster, pod: Any) -> None:
    def try_to_create(security: dict[str, Any]) -> None:
        spec = pod["spec"] | {"securityContext": security}
        copy = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "copy"}, "spec": spec}
        cluster.kubectl("create", "--dry-run=server", "--filename=-", stdin=json.dumps(copy))

    try_to_create(pod["spec"]["securityContext"])
    # The baseline level would allow this.
    with pytest.raises(subprocess.CalledProcessError):
        try_to_create(pod["spec"]["securityContext"] | {"runAsNonRoot": False})


def test_the_service_reaches_both_doors(cluster: Cluster, pod: Any) -> None:
    service = cluster.get("service", "croupier")["spec"]
    ports = {port["name"]: port["containerPort"] for port in pod["spec"]["containers"][0]["ports"]}
    defaults = serve.make_context("serve", []).params
    assert service["selector"].items() <= pod["metadata"]["labels"].items()
    targets = {port["name"]: ports[port["targetPort"]] for port in service["ports"]}
    assert targets == {"http": defaults["http_port"], "grpc": defaults["grpc_port"]}


def test_the_pod_gets_only_settings_that_the_server_knows(pod: Any) -> None:
    names = {variable["name"] for variable in pod["spec"]["containers"][0]["env"]}
    assert names <= known_variables()
    assert pod["spec"]["enableServiceLinks"] is False


def test_the_pod_needs_its_secret(pod: Any) -> None:
    variables = {variable["name"]: variable for variable in pod["spec"]["containers"][0]["env"]}
    secret = {"name": "croupier-api-keys", "key": "keys"}
    assert variables["CROUPIER_API_KEYS"]["valueFrom"] == {"secretKeyRef": secret}
    assert "CROUPIER_ALLOW_ANONYMOUS" not in variables


def test_the_server_runs_and_drains_with_the_pods_settings(
    cluster: Cluster, pod: Any, tmp_path: Path
) -> None:
    (container,) = pod["spec"]["containers"]
    (volume,), (mount,) = pod["spec"]["volumes"], container["volumeMounts"]
    settings = {variable["name"]: variable["value"] for variable in container["env"] if "value" in variable}
    assert (mount["name"], mount["mountPath"]) == (volume["name"], settings["CROUPIER_RULES_DIR"])
    delay, grace = int(settings["CROUPIER_SHUTDOWN_DELAY"]), int(settings["CROUPIER_SHUTDOWN_GRACE"])
    assert delay + grace < pod["spec"]["terminationGracePeriodSeconds"]
    _project(cluster.get("configmap", volume["configMap"]["name"])["data"], tmp_path)

    with serving(**settings | KEYS | {"CROUPIER_RULES_DIR": str(tmp_path)}) as (doors, process):

        def passes(probe: str) -> bool:
            return httpx.get(doors.http_url + container[probe]["httpGet"]["path"]).is_success

        assert all(map(passes, ["startupProbe", "readinessProbe", "livenessProbe"]))
        stopped_at = time.monotonic()
        process.terminate()
        eventually(lambda: not passes("readinessProbe"))
        assert passes("livenessProbe")
        assert doors.settle_over_rest(winning_round("acme.vip")).json()["totals"]["payout"] == 360
        assert doors.settle_over_grpc(winning_round("acme.vip")).totals.payout == 360
        assert process.wait(delay + grace) == 0
        assert time.monotonic() - stopped_at >= delay


@pytest.fixture(scope="module")
def every_component(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A copy of the manifests, with every component turned on."""
    manifests = tmp_path_factory.mktemp("components") / "manifests"
    file = shutil.copytree(_MANIFESTS, manifests) / "kustomization.yaml"
    file.write_text(file.read_text().replace("# components:", "components:"))
    return manifests


@pytest.fixture(scope="module")
def with_components(cluster: Cluster, every_component: Path) -> dict[str, Any]:
    """The claims, and what the cluster would make with every component turned on, by kind and name."""
    made = cluster.kubectl("apply", *_STRICTLY, "--dry-run=server", "--output=json", "-k", every_component)
    items = json.loads(made)["items"] + cluster.get("persistentvolumeclaims")["items"]
    assert {item["metadata"]["namespace"] for item in items} == {"croupier"}
    return {f"{item['kind']}/{item['metadata']['name']}": item for item in items}


def test_the_round_log_component_gives_the_pods_one_claim_to_write_to(with_components: Any) -> None:
    spec = with_components["Deployment/croupier"]["spec"]["template"]["spec"]
    settings = {variable["name"]: variable.get("value") for variable in spec["containers"][0]["env"]}
    place = str(Path(settings["CROUPIER_ROUND_LOG"]).parent)
    assert _claims_of(spec, with_components) == {"croupier-rounds": (place, "writable")}
    assert settings.keys() <= known_variables()


def test_the_daily_job_can_write_only_its_reports_and_gets_no_calls(with_components: Any) -> None:
    server = with_components["Deployment/croupier"]["spec"]["template"]["spec"]
    job = with_components["CronJob/croupier-daily"]["spec"]["jobTemplate"]["spec"]["template"]
    (container,) = job["spec"]["containers"]
    _, rounds, _, reports = container["command"]
    assert _claims_of(job["spec"], with_components) == {
        "croupier-rounds": (str(Path(rounds).parent), "read-only"),
        "croupier-reports": (reports, "writable"),
    }
    assert {"name": "CROUPIER_ROUND_LOG", "value": rounds} in server["containers"][0]["env"]
    assert container["image"] == server["containers"][0]["image"]
    assert (
        not with_components["Service/croupier"]["spec"]["selector"].items()
        <= job["metadata"]["labels"].items()
    )


def test_deleting_the_service_keeps_the_claims(cluster: Cluster, every_component: Path) -> None:
    cluster.kubectl("apply", "-k", every_component)
    try:
        cluster.kubectl("delete", "--wait=false", "-k", every_component)
        assert cluster.get("deployments,cronjobs")["items"] == []
        # Deleting the namespace would delete the claims in it.
        left = [cluster.get("namespace", "croupier"), *cluster.get("persistentvolumeclaims")["items"]]
        kept = {each["metadata"]["name"] for each in left if "deletionTimestamp" not in each["metadata"]}
        assert kept == {"croupier", "croupier-rounds", "croupier-reports"}
    finally:
        cluster.kubectl("apply", "-k", _MANIFESTS)


def _claims_of(spec: Any, made: Any) -> dict[str, tuple[str, str]]:
    """Where the pod mounts each of its claims, and how."""
    mounts = {mount["name"]: mount for mount in spec["containers"][0]["volumeMounts"]}
    claims = {}
    for volume in spec["volumes"]:
        if claim := volume.get("persistentVolumeClaim"):
            assert f"PersistentVolumeClaim/{claim['claimName']}" in made
            mount = mounts[volume["name"]]
            claims[claim["claimName"]] = (
                mount["mountPath"],
                "read-only" if mount.get("readOnly") else "writable",
            )
    return claims


def _write_credentials(directory: Path, api_port: int) -> Cluster:
    authority, token = trustme.CA(), secrets.token_hex()
    authority.cert_pem.write_to_path(str(directory / "authority.pem"))
    authority.issue_cert(LOOPBACK).private_key_and_cert_chain_pem.write_to_path(
        str(directory / "identity.pem")
    )
    (directory / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    server = {"server": f"https://{LOOPBACK}:{api_port}", "certificate-authority": "authority.pem"}
    kubeconfig = {
        "clusters": [{"name": "local", "cluster": server}],
        "users": [{"name": "admin", "user": {"token": token}}],
        "contexts": [{"name": "local", "context": {"cluster": "local", "user": "admin"}}],
        "current-context": "local",
    }
    (directory / "kubeconfig").write_text(json.dumps(kubeconfig))
    return Cluster(directory / "kubeconfig")


def _project(files: dict[str, str], directory: Path) -> None:
    """Lay files out as the kubelet does: links into a hidden directory."""
    (directory / "..data").mkdir()
    for name, text in files.items():
        (directory / "..data" / name).write_text(text)
        (directory / name).symlink_to(Path("..data", name))
