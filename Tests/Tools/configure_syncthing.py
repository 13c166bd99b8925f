"""Writes the configuration of Syncthing devices that share one folder and touch loopback only.

    configure_syncthing.py [--puller-delay SECONDS] ROOT:GUI...

Each device gets ROOT/syncthing as its home and ROOT/w as its folder, whose id is "notes". GUI is
http, https or unix. Prints a JSON line for each device. Syncthing itself is not run.

A device dials only those after it: two that dial each other at once can drop both connections.
"""
import argparse
import base64
import hashlib
import json
import os
import secrets
import socket
import ssl
import subprocess
from xml.sax.saxutils import escape, quoteattr

ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
OFF = """globalAnnounceEnabled localAnnounceEnabled relaysEnabled natEnabled crashReportingEnabled
    startBrowser announceLANAddresses""".split()


def device_id(certificate):
    """The certificate's hash in base 32, with a check character after each 13."""
    text = base64.b32encode(hashlib.sha256(certificate).digest()).decode().rstrip("=")
    checked = ""
    for start in range(0, 52, 13):
        group = text[start : start + 13]
        total = sum(sum(divmod(ALPHABET.index(c) * (1 + i % 2), 32)) for i, c in enumerate(group))
        checked += group + ALPHABET[-total % 32]
    return "-".join(checked[start : start + 7] for start in range(0, 56, 7))


def make_device(root, gui):
    home = os.path.join(root, "syncthing")
    os.makedirs(home)
    os.makedirs(os.path.join(root, "w", ".stfolder"))
    subprocess.run(
        """openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-384 -nodes -days 3650
        -subj /CN=syncthing -addext subjectAltName=DNS:syncthing -keyout key.pem -out cert.pem""".split(),
        cwd=home, check=True, capture_output=True)
    with open(os.path.join(home, "cert.pem")) as pem:
        identity = device_id(ssl.PEM_cert_to_DER_cert(pem.read()))
    # A free port stays free until Syncthing starts only on an address that no other test uses.
    host = "127." + ".".join(str(1 + secrets.randbelow(254)) for _ in range(3))
    with socket.create_server((host, 0)) as first, socket.create_server((host, 0)) as second:
        listen, api = (f"{host}:{listener.getsockname()[1]}" for listener in (first, second))
    address = os.path.join(home, "gui.sock") if gui == "unix" else api
    return dict(root=root, home=home, id=identity, listen=listen, gui=gui, address=address,
                key=secrets.token_hex(16))


def configuration(own, devices, puller_delay):
    delay = "" if puller_delay is None else f"<pullerDelayS>{puller_delay}</pullerDelayS>"
    shares = "".join(f'<device id="{device["id"]}"></device>' for device in devices)
    peers = ""
    for number, device in enumerate(devices):
        address = f'tcp://{device["listen"]}' if number > devices.index(own) else "dynamic"
        peers += f'<device id="{device["id"]}" name="device {number}"><address>{address}</address></device>\n'
    return f"""<configuration version="36">
<folder id="notes" path={quoteattr(os.path.join(own["root"], "w"))} type="sendreceive"
  rescanIntervalS="3600" fsWatcherEnabled="true" fsWatcherDelayS="10">
  {shares}{delay}<maxConflicts>10</maxConflicts><minDiskFree unit="%">0</minDiskFree>
</folder>
{peers}<gui enabled="true" tls="{str(own["gui"] == "https").lower()}">
  <address>{escape(own["address"])}</address><apikey>{own["key"]}</apikey>
</gui>
<options>
  <listenAddress>tcp://{own["listen"]}</listenAddress>
  {"".join(f"<{name}>false</{name}>" for name in OFF)}
  <urAccepted>-1</urAccepted><autoUpgradeIntervalH>0</autoUpgradeIntervalH>
  <stunKeepaliveStartS>0</stunKeepaliveStartS><reconnectionIntervalS>5</reconnectionIntervalS>
  <setLowPriority>false</setLowPriority><minHomeDiskFree unit="%">0</minHomeDiskFree>
</options>
</configuration>
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--puller-delay")
    parser.add_argument("devices", nargs="+")
    arguments = parser.parse_args()
    devices = [make_device(*spec.rsplit(":", 1)) for spec in arguments.devices]
    for device in devices:
        with open(os.path.join(device["home"], "config.xml"), "w") as file:
            file.write(configuration(device, devices, arguments.puller_delay))
        print(json.dumps(device))


main()
