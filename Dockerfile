# The study's pinned environment. docs/paper.md says where the digest comes from.
FROM --platform=linux/amd64 mambaorg/micromamba:2.9.0@sha256:e0a99b0f17a759e14c2f967dc0ca2d3a3c1ca3c62955f4d20bba770eaaf0184d

USER root
ENV PATH=/opt/study/bin:$PATH
WORKDIR /opt/cage-audit

# CI takes the same two steps. Install nothing here in any other way.
COPY locks locks
RUN bash locks/install.sh libraries /opt/study && micromamba clean --all --force-pkgs-dirs --yes

COPY . .
RUN bash locks/install.sh project /opt/study

# Any user id may run the image, so that what it writes belongs to whoever started it.
# Such an id has no account here, and Snakemake and torch stop unless USER gives it a name.
RUN mkdir --mode=777 /study
WORKDIR /study
ENV HOME=/tmp USER=mambauser CAGE_AUDIT_CONTAINER=never
USER mambauser
ENTRYPOINT ["cage-audit", "run"]
