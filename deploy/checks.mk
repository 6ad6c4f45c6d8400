# Checks of deploy/. The top Makefile includes this file, so paths start at the repository's root.

IMAGE ?= croupier:local
STAND_IN_BASE_IMAGE := croupier-base
DEPLOY_CHECK = $(BIN)/pytest -q $(ARGS)

.PHONY: test-nginx check-upgrade
.PHONY: check-alerts check-compose check-dashboard check-k6 check-kubernetes check-image base-image

test-nginx: $(DEVELOPMENT) ## Test deploy/nginx in a real nginx. Needs nginx.
	$(DEPLOY_CHECK) -m nginx tests/proxy

check-upgrade: $(DEVELOPMENT) ## Restart and kill loaded servers behind nginx. Needs nginx.
	$(DEPLOY_CHECK) tests/proxy/check_upgrade.py

check-alerts: ## Check the Prometheus configuration and test the alert rules. Needs promtool.
	promtool check config --syntax-only deploy/prometheus/prometheus.yml
	promtool check rules deploy/prometheus/alerts.yml
	promtool test rules deploy/prometheus/alerts_test.yml

check-compose: $(DEVELOPMENT) ## Validate the Compose file. Needs Docker Compose, but no engine.
	$(DEPLOY_CHECK) deploy/checks/test_compose.py

check-dashboard: $(DEVELOPMENT) ## Scrape loaded servers, and run the dashboard's queries. Needs prometheus and k6.
	$(DEPLOY_CHECK) deploy/checks/test_dashboard.py

check-k6: $(DEVELOPMENT) ## Run the k6 script on right and wrong servers. Needs k6.
	$(DEPLOY_CHECK) deploy/checks/test_k6.py

check-kubernetes: $(DEVELOPMENT) ## Needs etcd, kube-apiserver, kube-controller-manager and kubectl.
	$(DEPLOY_CHECK) deploy/checks/test_kubernetes.py

check-image: $(DEVELOPMENT) ## Build the image and run it with no Docker engine. Needs root, buildah, bwrap and curl.
	buildah build --isolation chroot --format docker --file deploy/Dockerfile --tag $(IMAGE) \
		$(if $(BASE_IMAGE),--build-arg BASE_IMAGE=$(BASE_IMAGE) --pull-never) .
	IMAGE=$(IMAGE) $(DEPLOY_CHECK) deploy/checks/test_image.py

base-image: ## Build a base for `check-image BASE_IMAGE=croupier-base`. Needs root, buildah and debootstrap.
	deploy/checks/build-base-image.sh $(STAND_IN_BASE_IMAGE)
