FROM python:3.11-slim

ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1

# LightGBM needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -r /var/lib/apt/lists

COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source/
RUN pip install --no-deps /source && pip check

RUN useradd --create-home --uid 10001 outlierlab && install -d -m 700 -o outlierlab /data
USER 10001
WORKDIR /home/outlierlab

ENV OUTLIERLAB_DATA_DIR=/data WEB_CONCURRENCY=2
VOLUME /data
EXPOSE 8050

HEALTHCHECK --start-period=30s CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8050, timeout=5); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]

# No access log: the address of a link is its secret.
CMD ["gunicorn", "--bind", "0.0.0.0:8050", "--threads", "16", "--timeout", "120", "--keep-alive", "75", "--no-control-socket", "outlierlab.app:create_server()"]
