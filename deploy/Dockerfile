# From the repository's root: docker build -f deploy/Dockerfile -t REGISTRY/outtree:0.1.0 .
ARG NODE_IMAGE=node:22-bookworm-slim

FROM --platform=$BUILDPLATFORM ${NODE_IMAGE} AS build
WORKDIR /src
COPY . .
RUN npm ci --ignore-scripts && node scripts/bundle.js packages/kcm packages/ccm

FROM ${NODE_IMAGE}
# kOps starts the manager through this log redirector.
COPY --from=registry.k8s.io/kube-controller-manager:v1.34.3 /go-runner /go-runner
COPY --from=build /src/LICENSE /opt/outtree/LICENSE
COPY --from=build /src/packages/kcm/package.json /opt/outtree/kcm/package.json
COPY --from=build /src/packages/kcm/bin /opt/outtree/kcm/bin
COPY --from=build /src/packages/kcm/bundle /opt/outtree/kcm/bundle
COPY --from=build /src/packages/ccm/package.json /opt/outtree/ccm/package.json
COPY --from=build /src/packages/ccm/bin /opt/outtree/ccm/bin
COPY --from=build /src/packages/ccm/bundle /opt/outtree/ccm/bundle
RUN ln -s /opt/outtree/kcm/bin/kcm.js /usr/local/bin/kcm \
 && ln -s /opt/outtree/kcm/bin/kcm.js /usr/local/bin/kube-controller-manager \
 && ln -s /opt/outtree/ccm/bin/ccm.js /usr/local/bin/ccm \
 && ln -s /opt/outtree/ccm/bin/ccm.js /bin/aws-cloud-controller-manager

# There is no USER, because kubeadm's static pod reads keys that only root may. The chart sets one.
# Upstream's manifests for AWS give arguments and no command.
ENTRYPOINT ["/bin/aws-cloud-controller-manager"]
