# `docker/cluster image` builds this, from a folder that holds only a static ampsim and an empty folder.
FROM scratch
COPY ampsim /bin/ampsim
# A new volume takes its owner from the folder that it is mounted on.
COPY --chown=65532:65532 empty /var/lib/ampsim
USER 65532:65532
ENV AMPSIM_DIR=/var/lib/ampsim
VOLUME /var/lib/ampsim
EXPOSE 1025
HEALTHCHECK --interval=5s --timeout=10s --start-period=30s CMD ["ampsim", "health"]
ENTRYPOINT ["ampsim"]
# With no command, the container is a whole cluster.
CMD ["up", "--publish", ":1025"]
