# For machines where student code cannot be confined otherwise. docs/machines.md has the commands.
FROM python:3.14-slim
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2
COPY . /root/eigengrade
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir -c /root/eigengrade/constraints.txt /root/eigengrade

# Student code runs as other users. Docker Desktop's shared folders may ignore file modes, so the course is mounted
# below a folder that only root may enter.
RUN chmod 700 /root /opt/venv/share/eigengrade && /opt/venv/bin/python -c "import matplotlib.pyplot"
WORKDIR /root/course
# Publish the port on the host's loopback only.
ENV EIGENGRADE_ADDRESS=0.0.0.0
ENTRYPOINT ["/opt/venv/bin/eigengrade"]
