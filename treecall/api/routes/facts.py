"""What a person has asked to have remembered."""

from fastapi import APIRouter

router = APIRouter()
