FROM golang:1.27.5-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=docker
RUN CGO_ENABLED=0 go build -trimpath -tags nomsgpack -ldflags "-s -w -X main.version=${VERSION}" -o studio ./cmd/studio

FROM alpine:3.23.0 AS base
RUN adduser -D -u 10001 -h /data studio && chmod 700 /data
COPY --from=build /src/studio /usr/local/bin/studio
ENV DATA_DIR=/data
VOLUME /data
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["studio"]
CMD ["serve"]

# BACKEND_IMAGE=runtimes: for MCP servers that start with npx or uvx.
FROM base AS runtimes
RUN apk add --no-cache nodejs npm python3 uv git
USER studio

FROM base AS slim
USER studio
