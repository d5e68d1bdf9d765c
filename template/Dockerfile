# docker build --tag game .
# docker run --stop-timeout 30 --publish 7777:7777 --volume game:/data --env ZONELINE_JWT_SECRET game

# uWebSockets.js needs glibc 2.38, which rules out bookworm and Alpine. npm needs the full image's git to fetch it.
FROM node:24-trixie AS packages
WORKDIR /app
COPY package.json package-lock.json ./
COPY vendor* vendor/
RUN npm ci --omit=dev --ignore-scripts --allow-git=all
# npm skips an optional package that it cannot fetch. That must fail here, and not at the first start.
RUN node --eval 'require("uWebSockets.js")'

FROM node:24-trixie-slim
WORKDIR /app
COPY --from=packages /app/node_modules node_modules
COPY --chown=1000:1000 . .
ENV NODE_ENV=production ZONELINE_HOST=0.0.0.0 ZONELINE_OPS_HOST=0.0.0.0 ZONELINE_DATABASE=/data/zoneline.db
# Give /data a named volume, or players' progress goes with the container.
RUN install --directory --owner 1000 --group 1000 /data
VOLUME /data
# The image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7777
HEALTHCHECK CMD ["node", "--eval", "fetch(`http://127.0.0.1:${Number(process.env.ZONELINE_OPS_PORT) || 9777}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
# No shell and no npm in between, so that SIGTERM reaches the server and it saves.
ENTRYPOINT ["node", "node_modules/zoneline/dist/cli/main.js"]
CMD ["serve"]
