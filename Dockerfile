# The server with its models inside, for a CPU. docs/serve.md shows how to run it.
FROM python:3.12-slim-bookworm

# PyPI's build of torch would bring several GB of CUDA.
RUN pip install --no-cache-dir --index-url https://download.pytorch.org/whl/cpu torch
COPY . /source
RUN pip install --no-cache-dir '/source[serve,ocr]'

RUN useradd --create-home --uid 1000 reflectnet && install --directory --owner reflectnet /data
USER reflectnet
WORKDIR /data
RUN reflectnet download model
ENV HF_HUB_OFFLINE=1

EXPOSE 8000
HEALTHCHECK --start-period=5m --timeout=10s CMD ["python", "-c", \
    "from http.client import HTTPConnection; server = HTTPConnection('127.0.0.1', 8000); server.request('GET', '/health'); assert server.getresponse().status == 200"]

# The image holds no token, and on this address the server refuses to start without REFLECTNET_TOKEN.
ENTRYPOINT ["reflectnet"]
CMD ["serve", "--host", "0.0.0.0"]
