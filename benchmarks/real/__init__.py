"""Everyday tasks on real, large services: Airflow to develop on, and Label Studio to score on."""
